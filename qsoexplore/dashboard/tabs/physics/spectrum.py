"""An uploaded spectrum's line fits and black-hole mass."""

import ipywidgets as w
import pandas as pd

from qsoexplore.analysis import spectra
from qsoexplore.dashboard import kit
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.physics.choices import Choices
from qsoexplore.errors import UserError
from qsoexplore.figures import spectra as figures
from qsoexplore.figures.variables import spelled_out
from qsoexplore.physics.spectra.results import SpectrumFit
from qsoexplore.surveys import datasets
from qsoexplore.surveys.spectra import parse_spectrum

INVITATION = "Upload an SDSS spec-*.fits, or a table of wavelength (Å), flux and error."
NO_TEMPLATES = "The fit needs the Fe II and host templates; press “Fetch the templates”."


class SpectrumView(w.Box):
    def __init__(self, state: State, choices: Choices) -> None:
        self.state, self.choices = state, choices
        self.file: tuple[str, bytes] | None = None
        self.fit: SpectrumFit | None = None
        self.match: str | None = None  # the survey's object at the spectrum's position
        self.job = state.job("Fitting the lines")
        self.upload = kit.classed(w.FileUpload(description="Upload a spectrum"), "add-spectrum")
        kit.on_change(state, self.upload, self._receive)
        self.fields = {
            "redshift": w.Text(description="Redshift", placeholder="the file's", continuous_update=False),
            "ebv": w.Text(description="E(B−V)", placeholder="the file's", continuous_update=False),
            "flux_unit": w.Text(description="Flux unit", placeholder="1e-17", continuous_update=False),
        }
        self.virial = w.Checkbox(description="Virial correction", indent=False)
        for control in (*self.fields.values(), self.virial):
            kit.on_change(state, control, lambda _: self._refit())
        self.fetch = kit.button(state, "Fetch the templates", self._fetch, "Fe II and a K giant", "primary")
        self.keep = kit.button(state, "Attach", self._attach, "Use this mass in place of the catalogue's")
        self.overview, self.lines = kit.Plot("spectrum"), kit.Plot("line-fits")
        self.stats, self.table = kit.Stats(), kit.classed(kit.Table("lines"), "whole")
        self.conditions, self.verdict = kit.Text(kind="muted"), kit.Text()
        self.overview.layout.min_height = "max(13em, 30cqh)"
        self.card = kit.Card("Spectrum", "Dereddened and in the rest frame.", self.overview)
        grid = kit.grid(
            ["overview mass", "lines lines"],
            "minmax(0, 1fr) minmax(43em, 0.9fr)",
            "auto minmax(15em, 1fr)",
            overview=self.card,
            mass=kit.Card(
                "Black hole",
                "The mass is the weighted mean over the lines; C IV counts only when it is alone.",
                self.stats,
                self.verdict,
                self.conditions,
                self.table,
                tools=[kit.spacer(), self.keep],
            ),
            lines=kit.Card("Line fits", "Each component is drawn on top of the local power law.", self.lines),
        )
        controls = kit.row(self.upload, *self.fields.values(), self.virial, self.fetch, kind="toolbar")
        super().__init__([controls, grid])
        kit.classed(self, "column")
        self._clear(INVITATION)
        state.watch(self._refit, "survey", tab="physics")
        choices.watch(self._offer_attach, "curve", tab="spectrum")

    def _receive(self, files: tuple) -> None:
        kit.put(self.upload, value=())
        for file in files:
            self.file = file["name"], bytes(file["content"])
            for field in self.fields.values():  # what was typed was for the last spectrum
                kit.put(field, value="")
            self._refit()

    def _fetch(self) -> None:
        self.overview.message("Fetching the templates…")
        self.job.start(
            lambda run: datasets.fetch("templates", progress=run), lambda _: self._refit(), self._clear
        )

    def _refit(self) -> None:
        if self.file is None:
            return self._clear(INVITATION)
        if not _have_templates():
            return self._clear(NO_TEMPLATES)
        file, survey, virial = self.file, self.state.survey, self.virial.value
        typed = {field.description: field.value for field in self.fields.values()}

        def work(_run: Run) -> tuple[str | None, SpectrumFit]:
            redshift, ebv, flux_unit = (_number(*item) for item in typed.items())
            spectrum = parse_spectrum(*file, flux_unit=flux_unit)
            match = spectra.identify(survey, spectrum)
            options = {"redshift": redshift, "ebv": ebv, "virial_correction": virial}
            return match, spectra.fit_spectrum(spectrum, survey, match, **options)

        self._clear("Fitting the lines…")
        self.job.start(work, lambda found: self._show(*found), self._clear)

    def _show(self, match: str | None, fit: SpectrumFit) -> None:
        self.match, self.fit = match, fit
        self.card.title.text = fit.rest.name + (f" (object {match})" if match else "")
        self.overview.show(figures.overview(fit), view=id(fit))
        if any(line.profile for line in fit.lines):
            self.lines.show(figures.line_fits(fit), view=id(fit))
        else:
            self.lines.message("No line was fitted.")
        self.stats.show({spelled_out(name): text.replace("-", "−") for name, text in fit.figures().items()})
        self.verdict.text, self.conditions.text = fit.verdict(), fit.conditions()
        self.table.show(fit.line_table().rename(columns=spelled_out))
        self._offer_attach()

    def _clear(self, why: str) -> None:
        self.fit = self.match = None
        self.card.title.text, self.verdict.text, self.conditions.text = "Spectrum", "", ""
        self.overview.message(why)
        self.lines.message("Hα, Hβ, Mg II and C IV are fitted wherever the spectrum covers them.")
        self.stats.show({})
        self.table.show(pd.DataFrame())
        kit.show(self.fetch, not _have_templates())
        self._offer_attach()

    @property
    def _target(self) -> str | None:
        """Whose spectrum it is: by position where both have one, and otherwise the chosen object's."""
        placed = self.fit and self.fit.rest.position and "ra" in self.state.survey.objects
        return self.match if placed else self.state.object_id

    def _offer_attach(self) -> None:
        target = self._target
        self.keep.description = f"Attach to {target}"
        kit.show(self.keep, target and self.fit and not self.fit.reason)

    def _attach(self) -> None:
        if self.fit and (target := self._target):
            spectra.attach(self.state.survey, {target: self.fit})
            self.state.tell(f"{target} now has the mass and luminosity of {self.fit.rest.name}.")
            self.choices.load()


def _have_templates() -> bool:
    return datasets.by_name("templates").installed


def _number(name: str, text: str) -> float | None:
    try:
        return float(text.replace(",", ".").replace("−", "-")) if text.strip() else None
    except ValueError:
        raise UserError(f"{name} must be a number; mend it or leave it empty.") from None
