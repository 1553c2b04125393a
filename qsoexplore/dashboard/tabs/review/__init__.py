"""The Review tab: why was this one missed?"""

from functools import partial

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.review import browse, detail, opinions, sharing
from qsoexplore.dashboard.tabs.review.session import ONE_CLASS, QUEUES, TAB, Session

_VIEWS = {"object": "Object", "gallery": "Gallery", "lasso": "Lasso"}


def build(state: State) -> w.Widget:
    """The widget's `session` drives it from Python."""
    session, training = Session(state), state.job("Training")
    queue, table = browse.queue_card(session)
    views = {
        "object": detail.build(session),
        "gallery": browse.gallery(session, table),
        "lasso": browse.lasso(session),
    }
    which = kit.on_change(state, kit.menu("Queue", QUEUES), session.choose_queue)
    view = kit.on_change(state, kit.switch("", _VIEWS), session.show)

    def refresh() -> None:
        kit.put(which, value=session.queue_name)
        kit.put(view, value=session.view)
        for name, widget in views.items():
            kit.show(widget, name == session.view)

    session.watch(refresh, "view", "queue_name")
    state.shortcut("ArrowLeft", "Back in the queue", partial(session.move, -1), TAB)
    state.shortcut("ArrowRight", "Next in the queue", partial(session.move, 1), TAB)
    state.shortcut(
        "v",
        "Gallery or object",
        lambda: session.show("object" if session.view != "object" else "gallery"),
        TAB,
    )
    state.shortcut("w", "White-noise term on or off", lambda: state.update(white=not state.white), TAB)

    judge = opinions.judge_controls(session, training)
    toolbar = kit.row(
        which, *judge, view, kit.JobBar(training), kit.spacer(), *sharing.controls(session), kind="toolbar"
    )
    stage = kit.column(*views.values(), kind="stage")
    grid = kit.grid(["queue stage"], "", "1fr", queue=queue, stage=stage)

    def make_room_for_queue() -> None:
        ids = min(0.6 * max(map(len, state.survey.objects.index)), 12)
        width = 18.3 + max(ids, 3) + 5.5 * (session.queue_name not in ONE_CLASS)
        grid.layout.grid_template_columns = f"{width:.1f}em minmax(0, 1fr)"

    state.watch(make_room_for_queue, "survey")
    session.watch(make_room_for_queue, "queue_name")
    tab = kit.column(toolbar, grid)
    tab.session = session
    return tab
