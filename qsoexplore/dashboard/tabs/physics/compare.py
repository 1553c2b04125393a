"""Two sub-samples side by side, and the share of the sample that no DRW explains."""

import ipywidgets as w

from qsoexplore.analysis import physics
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics.choices import Choices
from qsoexplore.figures import physics as figures
from qsoexplore.figures import variables
from qsoexplore.physics.bias import MAX_DRW_GAMMA
from qsoexplore.physics.statistics import Comparison, compare
from qsoexplore.surveys.readers.files import parse_table
from qsoexplore.surveys.readers.limits import MAX_UPLOAD_BYTES

PAIRS = (("radio_loud", "radio_quiet"), ("bal", "not_bal"), ("steep", "not_steep"))
_TEST = "p-value", "Statistic"
_SHARES = f"have γ above {MAX_DRW_GAMMA}", "of simulated DRWs do"


class Compare(w.Box):
    def __init__(self, state: State, choices: Choices) -> None:
        self.state, self.choices = state, choices
        self.job, self.share_job = state.job("Comparing"), state.job("Simulating DRWs")
        self.variable = kit.menu("Variable", {})
        self.first, self.second = kit.menu("Compare", {}), kit.menu("with", {})
        for menu in (self.variable, self.first, self.second):
            kit.on_change(state, menu, lambda _: self._compare())
        self.upload = w.FileUpload(
            description="Add columns",
            tooltip="A table of object_id with bal (0 or 1), radio_flux (mJy at 1.4 GHz) or your own columns",
        )
        kit.on_change(state, kit.classed(self.upload, "add-columns"), self._add_columns)
        self.plot, self.slopes = kit.Plot("distributions"), kit.Plot("slopes")
        self.test, self.shares = kit.Stats(), kit.Stats()
        grid = kit.grid(
            ["test slopes"],
            "minmax(0, 1.4fr) minmax(0, 1fr)",
            "minmax(24em, 1fr)",
            test=kit.Card(
                "Anderson-Darling test",
                "A small p-value means that the two sub-samples differ.",
                kit.row(self.variable, self.first, self.second),
                self.test,
                self.plot,
                tools=[kit.spacer(), self.upload],
            ),
            slopes=kit.Card(
                "Too steep for a DRW",
                "The sample's slopes, against those fitted to DRWs simulated on the same cadences.",
                kit.JobBar(self.share_job),
                self.shares,
                self.slopes,
            ),
        )
        super().__init__([grid])
        kit.classed(self, "column")
        choices.watch_sample("compare", self._refresh)

    def _refresh(self) -> None:
        choices = self.choices
        if choices.everyone is None:
            for job, fail in ((self.job, self._no_test), (self.share_job, self._no_shares)):
                job.cancel()
                fail(choices.waiting)
            return
        present = choices.everyone.members.sum() >= 5
        pair = next((pair for pair in PAIRS if present[list(pair)].all()), PAIRS[-1])
        # A follows γ, so comparing it between the last pair would say nothing.
        choices.offer_variables(self.variable, "log_1pz" if pair == PAIRS[-1] else "log_sf_amplitude")
        for menu, default in zip((self.first, self.second), pair, strict=True):
            choices.offer_subsamples(menu, default)
        self._compare()
        survey, band, sample, estimator = (
            self.state.survey,
            self.state.band,
            choices.sample(),
            choices.estimator,
        )
        self.shares.show(dict.fromkeys(_SHARES, "…"))
        self.slopes.wait()
        self.share_job.start(
            lambda run: physics.slopes_against_drw(survey, sample, band, estimator=estimator, progress=run),
            self._show_shares,
            self._no_shares,
        )

    def _compare(self) -> None:
        variable, first, second = self.variable.value, self.first.value, self.second.value
        # The default sample holds only variable objects, so it cannot be the frame for this pair.
        widen = self.choices.subsample == "paper" and "non_variable" in (first, second)
        sample = self.choices.sample("well_sampled" if widen else None)
        self.test.show(dict.fromkeys(_TEST, "…"))
        self.plot.wait()
        self.job.start(lambda _run: compare(sample, variable, first, second), self._show_test, self._no_test)

    def _show_test(self, found: Comparison) -> None:
        p_value = "≤ 0.001" if found.p_value <= 0.001 else f"{found.p_value:.2g}"
        self.test.show(dict(zip(_TEST, (p_value, f"{found.statistic:.2f}".replace("-", "−")), strict=True)))
        self.plot.show(figures.distributions(found.values, found.variable), view=id(found))

    def _no_test(self, why: str) -> None:
        self.test.show({})
        self.plot.message(variables.spelled_out(why))

    def _show_shares(self, found: physics.Slopes) -> None:
        self.shares.show({name: f"{share:.1%}" for name, share in zip(_SHARES, found.shares, strict=True)})
        self.slopes.show(figures.distributions(found._asdict(), "sf_gamma"))

    def _no_shares(self, why: str) -> None:
        self.shares.show({})
        self.slopes.message(why)

    def _add_columns(self, files: tuple) -> None:
        kit.put(self.upload, value=())
        for file in files:
            table = parse_table(file["name"], bytes(file["content"]), limit=MAX_UPLOAD_BYTES)
            names, count = physics.add_columns(self.state.survey, table)
            self.state.tell(f"Added {', '.join(names)} for {count:,} objects.")
            self.choices.load()
