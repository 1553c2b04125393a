"""The strips that appear above any tab when there is something to say: notices, lessons, missing fits."""

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.filling import Filling
from qsoexplore.dashboard.state import COMPILING, State


def notice_bar(state: State) -> w.Widget:
    text = kit.Text()
    bar = kit.row(text, kit.button(state, "Dismiss", lambda: state.update(notice=None)), kind="notice")

    def refresh() -> None:
        kit.show(bar, state.notice)
        if state.notice:
            text.text = state.notice.text
            (bar.add_class if state.notice.kind == "error" else bar.remove_class)("qx-failure")

    state.watch(refresh, "notice")
    return bar


def lesson_bar(state: State) -> w.Widget:
    title, text = kit.Text(kind="heading"), kit.Text()

    def go(steps: int) -> None:
        state.go_to_step(state.lesson_step + steps)

    back = kit.button(state, "Back", lambda: go(-1), "Page Up")
    forward = kit.button(state, "Next", lambda: go(1), "Page Down", "primary")
    end = kit.button(state, "End lesson", lambda: state.update(lesson=None), kind="quiet")
    bar = kit.row(kit.column(title, text), back, forward, end, kind="lesson")
    state.shortcut(
        "PageDown", "Next step of a lesson", lambda: go(1)
    )  # the keys that presenters' remotes send
    state.shortcut("PageUp", "Previous step of a lesson", lambda: go(-1))

    def refresh() -> None:
        kit.show(bar, state.lesson)
        if lesson := state.lesson:
            number, count = state.lesson_step + 1, len(lesson.steps)
            title.text = f"{lesson.title} · step {number} of {count}"
            text.text = lesson.steps[number - 1].text
            back.disabled, forward.description = number == 1, "Finish" if number == count else "Next"

    state.watch(refresh, "lesson", "lesson_step")
    return bar


def work_bar(state: State, filling: Filling) -> w.Widget:
    """The one-off compile, the progress of a fetch or a survey's fits, or the offer to make those fits."""
    text, progress = kit.Text(), kit.JobBar(filling.job)
    start = kit.button(state, "Fit them", filling.fit, "It can be cancelled, and resumes later", "primary")
    bar = kit.row(text, start, progress, kind="notice")

    def refresh() -> None:
        busy = filling.job.status == "pending"
        compiling = state.is_compiling
        missing = state.population.missing if state.population and not (busy or compiling) else 0
        lack = f"{missing:,} of the {len(state.survey):,} objects have no fit in band {state.band} yet."
        text.text = f"{COMPILING}…" if compiling else lack
        kit.show(text, compiling or missing)
        kit.show(start, missing)
        kit.show(progress, busy)
        kit.show(bar, busy or compiling or missing)

    state.fit_job.watch(refresh)
    filling.job.watch(refresh)
    state.watch(refresh, "population")
    return bar
