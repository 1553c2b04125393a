"""The Learn tab: five guided lessons and the sandbox."""

from html import escape

import ipywidgets as w

from qsoexplore.dashboard import STATIC, kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.learn import panels
from qsoexplore.dashboard.tabs.learn.lessons import lessons
from qsoexplore.dashboard.tabs.learn.sandbox import Sandbox
from qsoexplore.dashboard.tabs.review.parts import Clickable


class _Course(Clickable):
    _css = (STATIC / "learn.css").read_text(encoding="utf-8")


def build(state: State) -> w.Widget:
    """The widget's `sandbox` and `lessons` drive it from Python."""
    sandbox = Sandbox(state)
    course = lessons(sandbox)
    menu = _Course("course", state.guard(lambda number: state.start_lesson(course[int(number)])))
    menu.html = "".join(
        f'<button data-key="{number}"><i>{number + 1}</i><b>{escape(lesson.title)}</b>'
        f"<span>Lesson of {len(lesson.steps)} steps</span></button>"
        for number, lesson in enumerate(course)
    )
    state.watch(lambda: kit.show(menu, not state.lesson), "lesson")
    tab = kit.column(menu, panels.build(state, sandbox))
    tab.sandbox, tab.lessons = sandbox, course
    return tab
