"""The two pages of Takata et al.'s analyses."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets as w
import pandas as pd

from qsoexplore.analysis.takata import GOOD_EPOCHS, MIXED_PER_CLASS, TakataStudy
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.classifiers.page import SAMPLE_SIZES, Page, Panel
from qsoexplore.errors import UserError
from qsoexplore.features.photometry import PRECISE_ERROR
from qsoexplore.figures.selection import takata as figures
from qsoexplore.figures.selection.common import RATE_NAMES
from qsoexplore.selection.classifiers.takata import FEATURE_SETS, MIXED_SETS, set_title
from qsoexplore.selection.labels import QSO
from qsoexplore.selection.significance import compare_methods
from qsoexplore.selection.trials import Trials

_SETS = {
    "Tables 1 and 2": [name for name in FEATURE_SETS if name not in MIXED_SETS],
    "Mixed OU": ["Inf4", *MIXED_SETS],
    "All": list(FEATURE_SETS),
}
_PLANE_COLUMNS = {
    "alpha": "α",
    "log_omega_low": "log ωʟ",
    "log_omega_high": "log ωʜ",
    "log_zeta": "log ζ",
    "offset": "Offset",
    "qso_recall": "Quasar recall",
    "star_recall": "Star recall",
    "success": "Success",
    "purity": "Purity",
}


class _TakataPage(Page):
    def __init__(self, state: State, per_class: int) -> None:
        super().__init__(state, "Takata et al.")
        self.good = self.setting(kit.menu("Sample", {True: "Good sample", False: "All labelled"}))
        self.good.tooltip = f"The good sample has {GOOD_EPOCHS} epochs with errors under {PRECISE_ERROR} mag"
        self.size = kit.menu("Objects", SAMPLE_SIZES)
        self.size.value = per_class
        self.setting(self.size)
        self.counts = kit.Text(kind="muted")

    def study(self) -> Callable[[Run], TakataStudy]:
        make = partial(
            TakataStudy, self.state.survey, self.state.band, self.good.value, self.size.value or None
        )

        def counted(run: Run) -> TakataStudy:
            asked = study = make(progress=run)
            text = ""
            try:
                study = asked.good_if_possible()
                quasars = (study.labels == QSO).sum()
                text = f"{quasars:,} quasars, {len(study.labels) - quasars:,} stars"
                text += "" if study is asked else "; too few pass the good-sample cut, so it is off"
            except UserError:
                pass  # each panel shows the message
            run.post(setattr, self.counts, "text", text)
            return study

        return counted


class TrialsPage(_TakataPage):
    def __init__(self, state: State) -> None:
        super().__init__(state, per_class=0)
        self.sets = kit.on_change(
            state, kit.menu("Feature sets", {name: name for name in _SETS}), self._choose
        )
        self.count = self.setting(kit.menu("Trials", {100: "100", 1000: "1,000"}))
        self.rate = kit.menu("", {"accuracy": RATE_NAMES["accuracy"]} | RATE_NAMES)
        self.method = kit.menu("", {name: set_title(name) for name in _SETS[self.sets.value]})
        self.ratios = w.Text("0.1 0.5 1 1.5 2 3 5", description="Ratios", continuous_update=False)
        self.ratios.layout.width = "17em"
        self.table = kit.classed(kit.Table("takata-planes"), "tight")
        boxes = Panel(
            "takata-rates",
            "Rates of each feature set",
            "A box spans the middle half of the trials, each on a held-out set of one quasar per star.",
            self._trials,
            figures.rate_boxes,
        )
        tests = Panel(
            "takata-significance",
            "Which differences are real",
            "A row's lead over a column in percentage points, coloured where the corrected p < 0.05.",
            self._trials,
            lambda methods: figures.significance_matrix(compare_methods(methods, self.rate.value)),
            tools=[self.rate],
        )
        self.success = Panel(
            "takata-success",
            "Success rate of each object",
            "How often each object was classified rightly when held out; click one to choose it.",
            lambda study: (study.fits(), self._trials(study)),
            lambda found: figures.success_map(found[0], found[1][self.method.value].objects),
            tools=[self.method, kit.button(state, "Show in 3-D", self._colour_cloud)],
        )
        planes = Panel(
            "takata-table",
            "The best plane for each ratio",
            "Quasars lie where Σ coefficient × parameter + offset is negative; the rates are out of fold.",
            lambda study: study.planes(_numbers(self.ratios.value)),
            self._fill_table,
            tools=[self.ratios],
            table=self.table,
        )
        kit.on_change(state, self.rate, lambda _rate: tests.redraw())
        kit.on_change(state, self.method, lambda _method: self.success.redraw())
        kit.on_change(state, self.ratios, lambda _text: self.ask(planes))
        self.selects_objects(self.success)
        controls = [self.sets, self.count, self.good, self.size, self.counts]
        self.arrange(controls, ["a b", "d c"], "3fr 2fr", d=planes, a=boxes, b=tests, c=self.success)

    def _trials(self, study: TakataStudy) -> Mapping[str, Trials]:
        return study.trials(_SETS[self.sets.value], self.count.value)

    def _choose(self, sets: str) -> None:
        """Mixed OU means seven more fits an object, so it starts on a subsample."""
        self.forget()
        kit.put(self.size, value=MIXED_PER_CLASS if set(MIXED_SETS) & set(_SETS[sets]) else 0)
        kit.put(self.method, options=[(set_title(name), name) for name in _SETS[sets]], value="Inf4")
        self.start()

    def _colour_cloud(self) -> None:
        if self.success.result is None:
            raise UserError("There are no success rates yet; run the trials first.")
        title = f"Success rate, {set_title(self.method.value)}"
        self.state.add_colouring(title, self.success.result[1][self.method.value].objects["success_rate"])
        self.state.update(colour_by=title, tab="groups")

    def _fill_table(self, planes: pd.DataFrame) -> None:
        formats = {
            title: ".3f" if place < 5 else ".1%" for place, title in enumerate(_PLANE_COLUMNS.values())
        }
        self.table.show(planes.rename(columns=_PLANE_COLUMNS).rename_axis("Ratio"), formats)


class ModelsPage(_TakataPage):
    def __init__(self, state: State) -> None:
        super().__init__(state, per_class=1000)
        lags = Panel(
            "takata-lags",
            "Cadence",
            "The lags between every pair of an object's epochs, stacked over the sample.",
            lambda study: study.cadences()[0],
            figures.lag_histogram,
        )
        alike = Panel(
            "takata-bhattacharyya",
            "How alike the cadences are",
            "An object scores 1 if its lags are spread like the stack's; in the paper most are over 0.95.",
            lambda study: study.cadences()[1],
            figures.bhattacharyya_histogram,
        )
        types = Panel(
            "takata-types",
            "Types of quasar variability",
            "A DRW lies on the dotted line; ωʟ is unconstrained unless the baseline is ten times 1/ωʟ.",
            TakataStudy.quasar_types,
            figures.type_plane,
        )
        gains = Panel(
            "takata-criteria",
            "Infinite OU against the DRW",
            "Below the dotted line, a quasar's fit is worth the mixture's two extra parameters.",
            TakataStudy.against_drw,
            figures.criteria_against_drw,
        )
        sizes = Panel(
            "takata-bic",
            "How many OU processes",
            f"Finite mixtures against the infinite one, for up to {MIXED_PER_CLASS} random quasars.",
            lambda study: study.subsampled(MIXED_PER_CLASS).bic_by_size(),
            figures.bic_by_size,
            cost="Run fits seven mixtures to each quasar, which takes about a minute.",
        )
        self.selects_objects(types, gains)
        cards: dict[str, Any] = {"a": lags, "b": alike, "c": types, "d": gains, "e": sizes}
        self.arrange(
            [self.good, self.size, self.counts], ["c c c d d d", "a a b b e e"], "repeat(6, 1fr)", **cards
        )


def _numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in re.split(r"[\s,;]+", text.strip(" ,;"))]
    except ValueError:
        raise UserError("List the QSO/star ratios as numbers with spaces between, such as 0.1 1 5.") from None
