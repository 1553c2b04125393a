"""The installed surveys, and the published data that can be fetched."""

from functools import partial

import ipywidgets as w

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.errors import UserError
from qsoexplore.surveys import datasets
from qsoexplore.surveys.survey import Survey

CAPTION = "To add a survey of your own, run: qsoexplore import FILES --name NAME --objects TABLE"


def surveys_card(state: State) -> w.Widget:
    job, lines = state.job("Fetching"), kit.column()
    lines.layout.grid_gap = "0.2em"
    made: dict[str, tuple[w.Widget, w.Button]] = {}

    def act(name: str) -> None:
        if name in Survey.installed():
            return state.update(survey=name)
        job.start(
            lambda run: datasets.fetch(name, progress=run), lambda _folder: fetched(name), lambda _why: None
        )

    def fetched(name: str) -> None:
        if datasets.by_name(name).is_survey and state.upload is None:
            state.update(survey=name)
        state.tell(f"Installed {name}. Credit: {datasets.by_name(name).credit}.")

    def refresh() -> None:
        surveys, published = Survey.installed(), datasets.available()
        for name in dict.fromkeys([*surveys, *published]):
            if name not in made:
                about = published[name].description if name in published else _describe(name)
                button = kit.button(state, "", partial(act, name))
                line = kit.row(kit.Text(name, "heading"), kit.Text(about, "muted"), button, kind="dataset")
                made[name] = line, button
            button = made[name][1]
            if name in surveys:
                button.disabled = name == state.survey.name
                button.description = "In use" if button.disabled else "Open"
            else:
                installed = published[name].installed
                button.disabled = installed or job.status == "pending"
                button.description = "Installed" if installed else f"Fetch {published[name].megabytes} MB"
        lines.children = [made[name][0] for name in dict.fromkeys([*surveys, *published])]

    job.watch(refresh)
    state.watch(refresh, "survey", "tab", tab="data")
    return kit.Card("Surveys and data", CAPTION, lines, kit.JobBar(job))


def _describe(name: str) -> str:
    try:
        survey = Survey.open(name)
    except UserError as error:
        return str(error)
    return f"{len(survey):,} {'simulated ' * survey.info.simulated}objects in {', '.join(survey.bands)}"
