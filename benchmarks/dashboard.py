"""The dashboard's speed and size: `python -m benchmarks.dashboard [catalogue] [load] [class] [culling]`.

The catalogue has 67,507 simulated curves. Its population is the demo's fits resampled with jitter, since
moving a plane costs the same whether or not a fit belongs to its curve.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import comm
import numpy as np
import psutil

from qsoexplore import paths
from qsoexplore.analysis.population import PARAMETERS, Population
from qsoexplore.surveys.simulator import simulate_survey
from qsoexplore.surveys.survey import Survey
from tests.browser.harness import App, Server, chromium, free_port, kernels

OBJECTS = 67_507
LOADS = 5
VIEWERS = 10


class CountingComm(comm.base_comm.BaseComm):
    """Stands in for the kernel's channel, and adds up what would cross it."""

    sent = 0
    ENVELOPE = 450  # bytes of headers on a Jupyter message

    def publish_msg(self, msg_type, data=None, metadata=None, buffers=None, **keys):
        CountingComm.sent += self.ENVELOPE + len(json.dumps(data)) + sum(map(len, buffers or []))


def resampled(survey: Survey) -> Population:
    demo, rng = Population.load(Survey.open("demo"), "r"), np.random.default_rng(0)
    rows = rng.integers(len(demo.fits), size=len(survey))
    fits = demo.fits.iloc[rows].set_axis(survey.objects.index)
    fits[PARAMETERS] += rng.normal(0, 0.03, (len(fits), len(PARAMETERS)))
    return Population(fits, demo.labels.iloc[rows].set_axis(fits.index))


def catalogue(home: Path) -> None:
    from qsoexplore.dashboard.explorer import Explorer, descendants
    from qsoexplore.dashboard.plot import Plot

    comm.create_comm = CountingComm
    survey = simulate_survey("large", OBJECTS, bands="r")
    explorer = Explorer(survey)
    state, rng = explorer.state, np.random.default_rng(1)
    state.jobs.wait()
    state.update(population=resampled(survey), tab="groups")
    state.jobs.wait()
    for widget in descendants(explorer):
        if isinstance(widget, Plot):
            widget._receive(widget, {"type": "ready"}, [])

    def measure(title: str, act: Callable[[], object], target: str, wait: bool = True) -> None:
        wall, cpu, sizes = [], [], []
        for _ in range(40):
            start, start_cpu, before = time.perf_counter(), time.thread_time(), CountingComm.sent
            act()
            wall.append(time.perf_counter() - start)
            cpu.append(time.thread_time() - start_cpu)
            sizes.append(CountingComm.sent - before)
            if wait:
                state.jobs.wait()
        assert state.notice is None, state.notice
        times = (
            f"{median(wall) * 1e3:.1f} ms ({median(cpu) * 1e3:.1f} ms of CPU), slowest {max(wall) * 1e3:.0f}"
        )
        print(f"{title}: {times}; at most {max(sizes) / 1e3:.0f} kB. Target: {target}")

    def move_term() -> None:
        state.update(moved_plane=state.best_plane.moved(alpha=rng.uniform(-3, 3)))

    measure("Coefficient move", move_term, "30 ms, 100 kB")
    measure("Ratio move", lambda: state.update(ratio=10 ** rng.uniform(-2, 2)), "200 ms")
    measure("Object change, Groups tab", lambda: state.move(None), "100 ms")
    measure("Object change, then a coefficient move", lambda: (state.move(None), move_term()), "live", False)
    state.update(tab="fit")
    measure("Object change until its curve is sent, Fit tab", lambda: state.move(None), "100 ms")
    measure(
        "Object change until the whole fit is sent", lambda: (state.move(None), state.jobs.wait()), "none"
    )

    memory = []
    for change in range(1, 501):
        state.move(None)
        state.jobs.wait()
        if change == 1 or change % 100 == 0:
            gc.collect()
            memory.append(f"{psutil.Process().memory_info().rss / 1e6:.0f}")
    print(f"Memory after 1, 100, ... 500 object changes: {', '.join(memory)} MB")


@contextmanager
def blank_voila(home: Path):
    notebook = json.loads(paths.NOTEBOOK.read_text())
    notebook["cells"][0]["source"] = "import ipywidgets\nipywidgets.Button(description='Blank')"
    (home / "blank.ipynb").write_text(json.dumps(notebook))
    command = ["-m", "voila", "blank.ipynb", "--no-browser", "--Voila.ip=127.0.0.1", f"--port={free_port()}"]
    server = subprocess.Popen([sys.executable, *command], cwd=home, stderr=subprocess.DEVNULL)
    server.url = f"http://127.0.0.1:{command[-1].partition('=')[2]}/"
    try:
        yield server
    finally:
        server.terminate()
        server.wait()


def until_idle(server) -> None:
    """Wait for the server to start, or to warm its spare kernel."""
    root, used = psutil.Process(getattr(server, "process", server).pid), -1.0
    while (now := cpu_seconds(root)) > used + 0.1:
        used = now
        time.sleep(4)


def cpu_seconds(root: psutil.Process) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in [root, *root.children(recursive=True)])


def drawn(app: App) -> None:
    app.plot("corner")
    app.settle()


def load(home: Path) -> None:
    """Each load is in a new browser profile, with nothing cached."""
    servers = {
        "A blank Voila page": (lambda: blank_voila(home), lambda app: app.button("Blank").wait_for()),
        "Our page until all its plots are drawn": (lambda: Server(home, "--preheat"), drawn),
        "The same with no spare kernel": (lambda: Server(home), drawn),
    }
    blank = None
    with chromium() as browser:
        for title, (start_server, ready) in servers.items():
            seconds = []
            with start_server() as server:
                for _ in range(LOADS):
                    until_idle(server)
                    start = time.perf_counter()
                    app = App(browser, server, wait=False)
                    ready(app)
                    seconds.append(time.perf_counter() - start)
                    app.close()
            blank = blank or median(seconds)
            print(f"{title}: {median(seconds):.2f} s, {median(seconds) / blank:.2f}×. Target: 2×")


def classroom(home: Path) -> None:
    """The viewers' browsers share the server's cores here, which a real class's would not."""
    with Server(home, "--preheat", "--host", "127.0.0.1") as server, chromium() as browser:
        until_idle(server)
        start = time.perf_counter()
        apps = [App(browser, server, wait=False) for _ in range(VIEWERS)]
        for app in apps:
            drawn(app)
        print(
            f"{VIEWERS} viewers arriving together all have their plots in {time.perf_counter() - start:.0f} s"
        )
        seconds = []
        for number, app in enumerate(apps, 11):
            start = time.perf_counter()
            app.choose(f"sim{number:04}")
            drawn(app)
            seconds.append(time.perf_counter() - start)
        memory = median(kernel.memory_full_info().pss for kernel in kernels(server)) / 1e6
        errors = sum(len(app.errors) for app in apps)
        print(
            f"Then an object change takes {median(seconds):.2f} s; {memory:.0f} MB a viewer; {errors} errors"
        )


def culling(home: Path) -> None:
    with Server(home) as server, chromium() as browser:
        for how, leave in {"closed": App.close, "cut off": lambda app: app.context.close()}.items():
            app = App(browser, server)
            drawn(app)
            (kernel,) = kernels(server)
            start = time.perf_counter()
            leave(app)
            while kernel.is_running() and time.perf_counter() - start < 600:
                time.sleep(0.2)
            outcome = "still runs" if kernel.is_running() else "is gone"
            print(f"The kernel of a page that is {how} {outcome} after {time.perf_counter() - start:.0f} s")


PARTS = {"catalogue": catalogue, "load": load, "class": classroom, "culling": culling}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["QSOEXPLORE_HOME"] = folder
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(folder))
