"""Time `fetch stripe82` on a simulated archive of full size, served on loopback.

The three label lists have published checksums, so the real ones are taken from $QSOEXPLORE_TEST_DATA.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.mirror import serve, simulate_stripe82

OBJECTS = 67_507
_FETCH = "import sys; from qsoexplore.cli.main import main; sys.exit(main())"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        mirror = simulate_stripe82(Path(scratch), OBJECTS)
        for labels in Path(os.environ["QSOEXPLORE_TEST_DATA"], "downloads").glob("ID_spec_*"):
            shutil.copyfile(labels, mirror / labels.name)
        print(f"Simulated archive: {(mirror / 'AllLCs.tar.gz').stat().st_size / 1e6:.0f} MB", flush=True)
        with serve(mirror) as address:
            started = time.perf_counter()
            command = [sys.executable, "-c", _FETCH, "fetch", "stripe82", "--from", address]
            subprocess.run(command, env=os.environ | {"QSOEXPLORE_HOME": f"{scratch}/home"}, check=True)
            wall = time.perf_counter() - started
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(f"{wall:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of CPU, {peak:.0f} MB of memory at the peak")


if __name__ == "__main__":
    main()
