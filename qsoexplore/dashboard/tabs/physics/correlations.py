"""The Spearman matrix, the amplitude grid and the principal components of the sample."""

from collections.abc import Callable
from functools import partial

import ipywidgets as w
import pandas as pd

from qsoexplore.dashboard import kit
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics.choices import Choices
from qsoexplore.errors import UserError
from qsoexplore.figures import physics as figures
from qsoexplore.figures import variables
from qsoexplore.physics import statistics
from qsoexplore.physics.sample import PHYSICAL, VARIABILITY

SHOWN_COMPONENTS = 5


class Correlations(w.Box):
    def __init__(self, state: State, choices: Choices) -> None:
        self.choices = choices
        self.matrix, self.grid = kit.Plot("spearman"), kit.Plot("amplitude-grid")
        self.weights, self.ranks = kit.Table("pca-weights"), kit.Table("pca-correlations")
        for table in (self.weights, self.ranks):
            kit.classed(table, "whole")
        self.note = kit.Text(kind="muted")
        grid = kit.grid(
            ["matrix grid", "weights ranks"],
            "minmax(0, 1fr) minmax(0, 1fr)",
            "minmax(23em, 1fr) min-content",
            matrix=kit.Card(
                "Rank correlations", "Spearman's ρ for each pair; hover for its p-value.", self.matrix
            ),
            grid=kit.Card(
                "Amplitude by redshift and Eddington ratio",
                "The mean A in cells of three or more objects, each marked with its count.",
                self.grid,
            ),
            weights=kit.Card(
                "Principal components", "Variances and weights of the standardised variables.", self.weights
            ),
            ranks=kit.Card(
                "Variables against components",
                "Spearman's ρ between each variable and each component.",
                self.ranks,
                self.note,
            ),
        )
        super().__init__([grid])
        kit.classed(self, "column")
        choices.watch_sample("correlations", self._refresh)

    def _refresh(self) -> None:
        parts: list[tuple[Callable[[], None], Callable[[str], None]]] = [
            (self._draw_matrix, self.matrix.message),
            (self._draw_grid, self.grid.message),
            (self._show_components, self._no_components),
        ]
        for draw, explain in parts:
            try:
                draw()
            except UserError as error:
                explain(str(error))

    def _draw_matrix(self) -> None:
        sample = self.choices.sample()
        names = [
            name for name in PHYSICAL | VARIABILITY if name in sample.variables and name != "log_sf_gamma"
        ]
        if len(sample) < 3:
            raise UserError("This sample has fewer than three objects; choose another.")
        self.matrix.show(figures.spearman_matrix(*statistics.spearman(sample.columns(names))))

    def _draw_grid(self) -> None:
        self.grid.show(figures.amplitude_grid(*statistics.amplitude_grid(self.choices.sample())))

    def _show_components(self) -> None:
        sample = self.choices.sample()
        names = [name for name in statistics.PCA_VARIABLES if name in sample.variables]
        found = statistics.principal_components(sample.columns(names))
        totals = pd.DataFrame({"Eigenvalue": found.eigenvalues, "Share of the variance": found.shares}).T
        for table, rows in (
            (self.weights, pd.concat([totals, found.vectors])),
            (self.ranks, found.correlations),
        ):
            rows = rows.iloc[:, :SHOWN_COMPONENTS].rename(index=partial(variables.words, unit=False))
            table.show(rows.rename_axis("Variable"), dict.fromkeys(rows, ".2f"))
        self.note.text = f"{found.objects:,} objects have every variable."

    def _no_components(self, why: str) -> None:
        for table in (self.weights, self.ranks):
            table.show(pd.DataFrame())
        self.note.text = why
