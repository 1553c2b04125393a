"""Steps the sampler at a pace that can be watched. It has no widgets."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State, run_to_end

if TYPE_CHECKING:
    from qsoexplore.inference import Step

FRAME_SECONDS = 0.2  # at higher speeds, a frame covers several steps


class Playback:
    """Rests on the finished run; playing or stepping runs the same seed again from the start.

    `render(step, final)` is called in the background, and `show` with its result on the page's thread.
    """

    def __init__(self, state: State, render: Callable[["Step", "Step"], Any], show: Callable[[Any], object]):
        self.state, self._render, self._show = state, render, show
        self.job = state.job("Sampling")
        self.step: Step | None = None
        self.final: Step | None = None
        self._steps: Iterator[Step] | None = None
        state.watch(self._drop, "curve", "model", "sampler")
        state.watch(self._prepare, "last_step", "sampler", tab="fit")
        state.watch(self._go_on, "playing", "tab")

    def toggle(self) -> None:
        self.state.update(playing=not self.state.playing)

    def advance(self) -> None:
        """Pause, one step further on."""
        self.state.update(playing=False)
        self._take(1)

    def reset(self) -> None:
        """Pause at the first step."""
        self._steps = None
        self.advance()

    def finish(self) -> None:
        self._steps = None
        self.state.update(playing=False)
        self._prepare()

    def _drop(self) -> None:
        self.job.cancel()
        self.step = self.final = self._steps = None

    def _prepare(self) -> None:
        state = self.state
        if (tuned := state.last_step) is None:
            return
        sampler, final = state.sampler, self.final or (tuned if state.sampler == "tuned" else None)

        def work(run: Run) -> tuple:
            last = final or run_to_end(tuned.curve, tuned.model, run, sampler)
            return last, self._render(last, last)

        def done(result: tuple) -> None:
            self.final = result[0]
            if state.playing:
                self._take(1)
            else:
                self._arrive(result)

        self.job.start(work, done)

    def _go_on(self) -> None:
        state = self.state
        if state.playing and state.tab == "fit" and self.job.status != "pending":
            count = max(1, round(state.speed * FRAME_SECONDS)) if self._steps else 1
            self._take(count, count / state.speed if self._steps else 0)

    def _take(self, count: int, seconds: float = 0) -> None:
        from qsoexplore.inference import sample

        if self.final is None:
            return
        if self._steps is None:
            self._steps = sample(self.final.curve, self.final.model, sampler=self.state.sampler)
        self.job.start(partial(self._next, self._steps, self.final, count, seconds), self._arrive, self._fail)

    def _next(self, steps: Iterator["Step"], final: "Step", count: int, seconds: float, run: Run) -> tuple:
        due = time.monotonic() + seconds
        step = deque([final, *islice(steps, count)], maxlen=1)[0]
        frame = self._render(step, final)
        while (left := due - time.monotonic()) > 0 and self.state.playing:
            run.check()
            time.sleep(min(left, 0.03))
        return step, frame

    def _arrive(self, result: tuple) -> None:
        self.step, frame = result
        self._show(frame)
        if result[0].done:
            self._steps = None
            self.state.update(playing=False)
        self._go_on()

    def _fail(self, message: str) -> None:
        self._steps = None
        self.state.update(playing=False)
        self.state.complain(message)
