"""Everything that the dashboard shows, without any widget. Panels watch it and call `update`."""

import random
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from qsoexplore import models
from qsoexplore.analysis.population import MODEL, Population, Scores, Selection, showcase
from qsoexplore.analysis.review.store import ReviewStore
from qsoexplore.dashboard.jobs import Run
from qsoexplore.dashboard.lesson import Lesson
from qsoexplore.dashboard.watched import Watched
from qsoexplore.errors import UserError
from qsoexplore.lightcurve import LightCurve
from qsoexplore.models.base import Model
from qsoexplore.models.white_noise import SUFFIX
from qsoexplore.selection.hyperplane import INF3CR, INF4, Hyperplane, fit_hyperplane
from qsoexplore.selection.rates import RATIO_RANGE
from qsoexplore.surveys.survey import Survey

if TYPE_CHECKING:
    from qsoexplore.inference import Posterior

TABS = ("fit", "groups", "review", "classifiers", "physics", "data", "learn")
SPACES = {"four": INF4, "three": INF3CR}
FILTERS = {
    "all": "All objects",
    "QSO": "Quasars",
    "STAR": "Stars",
    "GALAXY": "Galaxies",
    "unlabelled": "Unlabelled",
    "wrong": "Misclassified",
}
SAMPLERS = {"tuned": "Tuned", "classic": "Classic"}
SPEEDS = {"tuned": 8.0, "classic": 50.0}  # steps a second at which a run is easy to follow
COMPILING = "Compiling the solver for this computer. This happens once, and takes up to a minute"
REAL_SURVEYS = ("stripe82", "stripe82-sample")

_OPTIONS: dict[str, Iterable[str]] = {
    "tab": TABS,
    "space": SPACES,
    "filter": FILTERS,
    "sampler": SAMPLERS,
    "theme": ("light", "dark"),
}


class State(Watched):
    """Values are replaced, never mutated: set them with `update`, and follow them with `watch`."""

    # Choices
    survey: Survey = None  # type: ignore[assignment]  # update takes a Survey or an installed survey's name
    band = ""
    object_id: str | None = None  # None while an upload is the current object
    upload: LightCurve | None = None
    trust_plane = False  # whether the survey's plane may judge the upload
    upload_verdict = ""  # shown beside the upload's name
    mask: tuple[int, ...] = ()  # indices into full_curve of the epochs left out of the fit
    model_name = MODEL
    white = False  # add the extra-white-noise term
    sampler = "tuned"
    playing = False  # the Fit tab is replaying the MCMC
    speed = SPEEDS[sampler]  # of the replay, in steps a second
    filter = "all"
    ratio = 1.0  # quasars per star
    space = "four"
    moved_plane: Hyperplane | None = None  # set by hand, in place of the best plane
    classifier: Scores | None = None  # gives the verdicts, in place of the plane
    colourings: Mapping[str, pd.Series] = {}  # extra colourings of the 3-D view; see add_colouring
    colour_by = "prediction"  # or "label", "group" or a key of colourings
    tab = TABS[0]
    theme = "light"
    projector = False
    lesson: Lesson | None = None
    lesson_step = 0

    # What follows from them
    full_curve: LightCurve = None  # type: ignore[assignment]
    curve: LightCurve = None  # type: ignore[assignment]  # without the masked epochs
    model: Model = None  # type: ignore[assignment]
    last_step: Any = None  # of the sampler's run, with the whole chain
    posterior: "Posterior | None" = None  # of `curve` under `model`; None while fitting, or see fit_error
    placement: "Posterior | None" = None  # the same under infinite OU, which places it among the population
    fit_error = ""
    population: Population | None = None  # None while loading
    best_plane: Hyperplane | None = None  # None while loading, or see plane_error
    plane: Hyperplane | None = None
    plane_error = ""
    selection: Selection | None = None

    def __init__(self, survey: Survey | str | None = None) -> None:
        super().__init__()
        self.fit_job = self.job("Fitting")
        self.population_job = self.job("Loading the fits")
        self._step_due = False
        self.update(survey=survey if isinstance(survey, Survey) else Survey.open(survey or default_survey()))
        self.watch(self._apply_lesson_step, "lesson", "lesson_step", "population")

    def update(self, **choices: Any) -> None:
        """Change any of the choices at once. A bad value raises UserError and changes nothing.

        A new survey or band resets the choices that depend on it, and a new object resets the mask.
        """
        changed = self._assign(**self._complete(choices))
        if "full_curve" in changed and "mask" not in choices:
            self._assign(mask=())
            if self.upload is None:
                self.guard(self._restore_mask)()
            changed.add("mask")
        if changed & {"full_curve", "mask"}:
            kept = np.delete(np.arange(len(self.full_curve)), self.mask)
            changed |= self._assign(curve=self.full_curve.select(kept) if self.mask else self.full_curve)
        if changed & {"curve", "model"}:
            changed |= self._start_fit()
        if changed & {"survey", "band"}:
            changed |= self._assign(population=None)
            self.reload_population()
        if changed & {"population", "ratio", "space"}:
            changed |= self._fit_plane()
        if changed & {"population", "best_plane", "moved_plane", "classifier", "ratio"}:
            changed |= self._judge()
        self._notify(changed)

    def select(self, object_id: str | None) -> None:
        """Make an object the current one, as a click does. Errors go to the page."""
        if object_id is not None:
            self.guard(self.update)(object_id=object_id)

    def move(self, places: int | None) -> None:
        """Go that many objects forward or back within the filter, or to a random one for None."""
        everyone, wanted = self.survey.objects.index, self.filtered()
        if not len(wanted):
            raise UserError(f"No object passes the filter “{FILTERS[self.filter]}”; choose another.")
        if places is None:
            others = wanted.drop(self.object_id, errors="ignore")
            return self.update(object_id=random.choice(others if len(others) else wanted))
        here = -1 if self.object_id is None else everyone.get_loc(self.object_id)
        place = np.searchsorted(everyone.get_indexer(wanted), here, "right" if places > 0 else "left")
        self.update(object_id=wanted[(place + places - (places > 0)) % len(wanted)])

    def filtered(self) -> pd.Index:
        """The IDs that pass the filter, in the catalogue's order."""
        labels = self.survey.objects["label"]
        if self.filter == "wrong":
            return self.selection.margin.index[self.selection.wrong] if self.selection else labels.index[:0]
        if self.filter == "all":
            return labels.index
        return labels.index[labels.isna() if self.filter == "unlabelled" else labels.isin([self.filter])]

    def add_colouring(self, title: str, values: pd.Series) -> None:
        """Offer a number by object_id as a colouring of the 3-D view, until the survey or band changes."""
        self.update(colourings={**self.colourings, title: values})

    def start_lesson(self, lesson: Lesson) -> None:
        """Open the demo with the default choices, and go to the lesson's first step."""
        names = (
            "model_name",
            "white",
            "sampler",
            "playing",
            "speed",
            "filter",
            "ratio",
            "space",
            "colour_by",
        )
        defaults = {name: getattr(State, name) for name in (*names, "moved_plane", "classifier")}
        self.update(survey="demo", band="r", upload=None, lesson=None, **defaults)
        self.go_to_step(0, lesson)

    def go_to_step(self, step: int, lesson: Lesson | None = None) -> None:
        """Show a step of the lesson. Going past the last one ends it."""
        lesson = lesson or self.lesson
        self._step_due = lesson is not None and step < len(lesson.steps)
        self.update(lesson=lesson if self._step_due else None, lesson_step=max(step, 0))

    @property
    def name(self) -> str:
        """The current object's ID, or the upload's name."""
        return self.object_id or self.full_curve.name or "Uploaded curve"

    @property
    def is_compiling(self) -> bool:
        return self.fit_job.status == "pending" and self.fit_job.run.task == COMPILING

    @property
    def stored_point(self) -> pd.Series | None:
        """The current object's row among the population's fits."""
        if self.population and self.object_id in self.population.fits.index:
            return self.population.fits.loc[self.object_id]
        return None

    @property
    def point(self) -> pd.Series | None:
        """Where the current object lies now: its stored fit, unless a refit differs or there is none."""
        if not (self.mask or self.white) and (stored := self.stored_point) is not None:
            return stored
        return self.placement.samples.median() if self.placement else None

    @property
    def margin(self) -> float | None:
        """Positive if the current object is taken for a quasar; None if there is no verdict.

        A classifier's verdict is on the survey's own curve, whatever is masked.
        """
        if self.selection and self.upload is None and (self.classifier or not (self.mask or self.white)):
            margin = self.selection.margin.get(self.object_id, np.nan)
            if self.classifier or not np.isnan(margin):
                return None if np.isnan(margin) else float(margin)
        point = self.point
        if point is None or self.plane is None or (self.upload is not None and not self.trust_plane):
            return None
        return -float(self.plane.distance(point.to_frame().T).iloc[0])

    def saved_mask(self) -> tuple[int, ...]:
        return tuple(map(int, ReviewStore(self.survey).masked(self.full_curve)))

    def reload_population(self) -> None:
        """Read the survey's stored fits again, in the background."""
        survey, band = self.survey, self.band
        self.population_job.start(
            partial(load_population, survey, band), lambda loaded: self.update(population=loaded)
        )

    def _complete(self, choices: dict[str, Any]) -> dict[str, Any]:
        """The choices, checked, with the resets that they imply and the curve and model that they name."""
        for name, given in choices.items():
            if name == "model" or not hasattr(self, name):
                raise UserError(f"{name!r} is not a choice; some are survey, object_id, band and model_name.")
            if name in _OPTIONS and given not in _OPTIONS[name]:
                raise UserError(f"There is no {name} {given!r}; choose from {', '.join(_OPTIONS[name])}.")
        if not RATIO_RANGE[0] <= choices.get("ratio", 1) <= RATIO_RANGE[1]:
            raise UserError("The QSO/star ratio must be between {:g} and {:g}.".format(*RATIO_RANGE))
        new = dict(choices)

        def value(name: str) -> Any:
            return new.get(name, getattr(self, name))

        def differs(*names: str) -> bool:
            return any(value(name) != getattr(self, name) for name in names)

        def reset(*names: str) -> None:
            for name in names:
                new.setdefault(name, getattr(State, name))

        if isinstance(new.get("survey"), str):
            new["survey"] = self._installed(new["survey"])
        if differs("survey"):
            new.setdefault("band", value("survey").default_band)
            reset("object_id", "upload", "notice")
        if differs("survey", "band"):
            reset("classifier", "colourings", "moved_plane", "trust_plane", "upload_verdict")
        if differs("sampler"):
            new.setdefault("speed", SPEEDS[new["sampler"]])
        if differs("ratio", "space"):
            reset("moved_plane")
        if choices.get("moved_plane"):
            reset("classifier")
            new["space"] = "three" if choices["moved_plane"].parameters == INF3CR else "four"
        if value("colour_by") not in ("label", "prediction", "group", *value("colourings")):
            new["colour_by"] = State.colour_by
        if choices.get("object_id") is not None:
            new.update(object_id=str(choices["object_id"]), upload=None)
        if differs("upload"):
            reset("trust_plane", "upload_verdict")
        if value("upload") is not None:
            new.update(object_id=None, full_curve=value("upload"))
        elif differs("survey", "band", "object_id", "upload"):
            new["object_id"] = value("object_id") or showcase(value("survey"), value("band"))
            new["full_curve"] = value("survey").lightcurve(new["object_id"], value("band"))
        if "mask" in new:
            new["mask"] = tuple(sorted(set(map(int, new["mask"]))))
            if not set(new["mask"]) <= set(range(len(value("full_curve")))):
                raise UserError("The mask names an epoch that the curve does not have; clear it.")
        if self.model is None or differs("model_name", "white"):
            name = models.by_name(value("model_name")).name
            new.update(model_name=name.removesuffix(SUFFIX), white=value("white") or name.endswith(SUFFIX))
            new["model"] = models.by_name(new["model_name"] + SUFFIX * new["white"])
        return new

    def _installed(self, name: str) -> Survey:
        """Text from a viewer names a survey, never a path on the server."""
        if self.survey is not None and name == self.survey.name:
            return self.survey
        if name not in Survey.installed():
            raise UserError(f"There is no survey {name!r} here; choose from {', '.join(Survey.installed())}.")
        return Survey.open(name)

    def _restore_mask(self) -> None:
        self._assign(mask=self.saved_mask())

    def _start_fit(self) -> set[str]:
        was_compiling = self.is_compiling
        run = self.fit_job.start(
            partial(_fit, self.curve, self.model, models.by_name(MODEL + SUFFIX * self.white)),
            lambda results: self._set(**results),
            lambda message: self._set(fit_error=message),
        )
        if was_compiling:  # the new fit waits behind that compile
            run(COMPILING, 0, 0)
        return self._assign(last_step=None, posterior=None, placement=None, fit_error="")

    def _fit_plane(self) -> set[str]:
        plane, problem = None, ""
        if population := self.population:
            try:
                plane = fit_hyperplane(population.fits, population.labels, self.ratio, SPACES[self.space])
            except UserError as error:
                problem = "The plane needs more fitted objects." if population.missing else str(error)
        return self._assign(best_plane=plane, plane_error=problem)

    def _judge(self) -> set[str]:
        plane, selection = self.moved_plane or self.best_plane, None
        if self.population and self.classifier:
            selection = Selection.by_scores(self.population, self.classifier, self.ratio)
        elif self.population and plane:
            selection = Selection.by_plane(self.population, plane)
        return self._assign(plane=plane, selection=selection)

    def _apply_lesson_step(self) -> None:
        if self._step_due and self.lesson and self.population:
            self._step_due = False
            self.lesson.steps[self.lesson_step].apply(self)


def default_survey() -> str:
    """The real survey if it is installed, else the demo."""
    installed = Survey.installed()
    return next((name for name in REAL_SURVEYS if name in installed), "demo")


def compile_if_needed(run: Run) -> None:
    from qsoexplore.inference import warm_up

    if not warm_up.is_compiled():
        run(COMPILING, 0, 0)
        warm_up.warm_up()


def run_to_end(curve: LightCurve, model: Model, run: Run, sampler: str = "tuned") -> Any:
    """The sampler's last step, unless the job is dropped first."""
    from qsoexplore.inference import sample

    compile_if_needed(run)
    for step in sample(curve, model, sampler=sampler):  # noqa: B007
        run.check()
    return step


def _fit(curve: LightCurve, model: Model, placing: Model, run: Run) -> dict[str, Any]:
    step = run_to_end(curve, model, run)
    posterior = step.posterior()
    placement = posterior if model == placing else run_to_end(curve, placing, run).posterior()
    return {"last_step": step, "posterior": posterior, "placement": placement}


def load_population(survey: Survey, band: str, run: Run) -> Population:
    population = Population.load(survey, band)
    with suppress(UserError):  # the solver is compiled here, so that moving the ratio never waits for that
        fit_hyperplane(population.fits, population.labels)
    return population
