"""The five guided lessons. Each step sets the whole scene, so it is right whichever step came before."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from qsoexplore.analysis.population import Population, showcase
from qsoexplore.analysis.sandbox import YEAR, Experiment
from qsoexplore.dashboard.lesson import Lesson, Step
from qsoexplore.dashboard.state import State
from qsoexplore.dashboard.tabs.learn.sandbox import Sandbox
from qsoexplore.selection.hyperplane import INF3CR, Hyperplane, fit_hyperplane
from qsoexplore.surveys.survey import Survey

_CHOICES = "model_name white mask sampler playing speed ratio space colour_by moved_plane classifier"
_SLOW_DRW = Experiment(1, log_zeta=-1.8, log_omega_low=-math.log10(YEAR), epochs=100)
_MIXTURE = Experiment(0, log_zeta=-0.7, alpha=1, log_omega_low=-2.5, log_omega_high=0.5, epochs=400)


class _Demo:
    """The demo's examples, picked by what they show."""

    def __init__(self) -> None:
        self.survey = Survey.open("demo")

    @cached_property
    def population(self) -> Population:
        return Population.load(self.survey, "r")

    @cached_property
    def even_plane(self) -> Hyperplane:
        return fit_hyperplane(self.population.fits, self.population.labels, 1, INF3CR)

    @cached_property
    def examples(self) -> dict[str, str]:
        fits, kinds = self.population.fits, self.survey.objects["type"].reindex(self.population.fits.index)
        score = self.even_plane.score(fits)[fits["epochs"] >= fits["epochs"].median()]
        pulsators = score[kinds == "RR Lyrae"].sort_values()
        return {
            "quasar": showcase(self.survey, "r"),
            "star": pulsators.index[3 * len(pulsators) // 4],
            "impostor": score[kinds == "irregular variable"].idxmin(),
        }

    def scene(self, tab: str, example: str = "quasar", keep_plane: bool = False, **choices: Any) -> Callable:
        def apply(state: State) -> None:
            scene = {name: getattr(State, name) for name in _CHOICES.split()} | choices
            if keep_plane:
                scene["moved_plane"] = self.even_plane
            state.update(survey="demo", band="r", object_id=self.examples[example], tab=tab, **scene)

        return apply


def lessons(sandbox: Sandbox) -> list[Lesson]:
    scene = _Demo().scene

    def experiment(setup: Experiment, then: Callable[[], object] = lambda: None, **changes: Any) -> Callable:
        def apply(state: State) -> None:
            state.update(tab="learn")
            sandbox.use(replace(setup, **changes))
            then()

        return apply

    return [
        Lesson("Quasar against star", _quasar_and_star(scene)),
        Lesson("How MCMC finds a posterior", _mcmc(scene)),
        Lesson("From one OU process to infinitely many", _mixtures(experiment, sandbox)),
        Lesson("Why the best plane depends on the ratio", _ratio(scene)),
        Lesson("Why short baselines bias τ", _baselines(experiment, sandbox)),
    ]


def _quasar_and_star(scene: Callable) -> list[Step]:
    return [
        Step(
            "This simulated quasar wanders. In the light curve, epochs of one season lie close together, and "
            "the big changes take years. So its power spectrum is high at low frequencies and falls steeply.",
            scene("fit"),
        ),
        Step(
            "This RR Lyrae star pulses in less than a day, so each visit catches it at a random phase. No "
            "epoch foretells the next, and its power spectrum is nearly flat wherever the data constrain it.",
            scene("fit", "star"),
        ),
        Step(
            "Three numbers sum up each object's spectrum: its height P, the frequency ω of its bend, and a "
            "slope α. Quasars (blue) gather at low ω and high P, far from our star. Drag to turn the cloud.",
            scene("groups", "star", colour_by="label"),
        ),
        Step(
            "A plane between the two clouds makes a classifier. It is right about nine times in ten for "
            "each class. Where the clouds overlap, it misses some quasars (red) and lets some stars in.",
            scene("groups", space="three", colour_by="prediction"),
        ),
        Step(
            "Here is one mistake: an accreting star that wanders just as a quasar does. This light curve "
            "alone cannot tell them apart. The Review tab goes through such objects one by one.",
            scene("fit", "impostor"),
        ),
    ]


def _mcmc(scene: Callable) -> list[Step]:
    return [
        Step(
            "Which amplitude σ and time scale τ fit this curve? Not one pair but a whole region, drawn under "
            "Posterior. MCMC maps it with walkers that visit each place as often as it is probable.",
            scene("fit", model_name="drw"),
        ),
        Step(
            "Now from the start. 32 walkers begin scattered, and at every step each proposes a jump. Jumps "
            "to much worse places are rejected (red crosses), so the walkers drift towards the good fits.",
            scene("fit", model_name="drw", sampler="classic", playing=True, speed=2.0),
        ),
        Step(
            "Faster. The first 200 steps, shaded under Walkers, may still remember the start, so they are "
            "thrown away as burn-in. From then on every position is a sample, and the regions fill in.",
            scene("fit", model_name="drw", sampler="classic", playing=True, speed=80.0),
        ),
        Step(
            "With the four parameters of infinite OU, a walker (the dark line) is slow to forget where it "
            "was. This autocorrelation leaves 20,000 samples worth fewer than the 400 that we ask for.",
            scene("fit", sampler="classic"),
        ),
        Step(
            "The tuned sampler first learns the posterior's rough shape, and proposes jumps right across it. "
            "Its walkers forget within a few steps, so it converges with far fewer samples.",
            scene("fit", playing=True),
        ),
    ]


def _mixtures(experiment: Callable, sandbox: Sandbox) -> list[Step]:
    return [
        Step(
            "One Ornstein–Uhlenbeck process, or damped random walk: random kicks, and a pull back to the "
            "mean at one rate. Its power spectrum is flat below that rate and falls as ω⁻² above it.",
            experiment(_MIXTURE, processes=1, log_zeta=-1.8),
        ),
        Step(
            "Two processes, one a thousand times faster than the other. The curve flickers about a slow "
            "drift, and both the spectrum and the covariance come down in two steps.",
            experiment(_MIXTURE, processes=2),
        ),
        Step(
            "Eight processes, evenly spaced in log between the same two rates. Each blue line still has its "
            "own bend, but their sum is already close to a straight slope.",
            experiment(_MIXTURE, processes=8),
        ),
        Step(
            "Infinitely many, of which 32 are drawn. Between ωʟ and ωʜ the spectrum falls as ω to the power "
            "−α, a slope that no single process has. Drag α to tilt it.",
            experiment(_MIXTURE),
        ),
        Step(
            "Can the data tell? The DRW (pink) cannot follow the slope, and loses by more than 10 in BIC. "
            "Four processes do about as well as infinitely many, but with infinitely many there is no "
            "number to choose.",
            experiment(_MIXTURE, sandbox.fit),
        ),
    ]


def _ratio(scene: Callable) -> list[Step]:
    def at(ratio: float, **more: Any) -> Callable:
        return scene("groups", space="three", colour_by="prediction", ratio=ratio, **more)

    return [
        Step(
            "The classes overlap, so every plane makes mistakes. With one quasar for each star, the "
            "best plane runs through the overlap, and about nine in ten of the selected objects are quasars.",
            at(1.0),
        ),
        Step(
            "Take the same plane to a sky with 20 stars for each quasar. Both recalls stay as they were, but "
            "there are now so many stars to get wrong that the purity drops below 40%.",
            at(0.05, keep_plane=True),
        ),
        Step(
            "The best plane for that sky retreats into the quasars. It gives up about half of them (red) to "
            "shut out nearly every star, and both the purity and the success rate rise.",
            at(0.05),
        ),
        Step(
            "With 20 quasars for each star it goes the other way, and keeps nearly every quasar. More than a "
            "fifth of the stars get in, but they are too few to matter. Drag QSO/star to try your own sky.",
            at(20.0),
        ),
    ]


def _baselines(experiment: Callable, sandbox: Sandbox) -> list[Step]:
    return [
        Step(
            "A damped random walk with a time scale τ of one year, watched for 50 years. It returns to its "
            "mean many times, and the fit pins log τ to within a few tenths.",
            experiment(_SLOW_DRW, sandbox.fit, years=50),
        ),
        Step(
            "The same process, watched for one year. The curve has no time to return, so it cannot show "
            "where the spectrum flattens. The 68% range of τ now spans more than a factor of 100.",
            experiment(_SLOW_DRW, sandbox.fit, years=1),
        ),
        Step(
            "When the data are silent, the prior answers. See τ against baseline: on short curves, a prior "
            "that is flat in log τ (pink) gives too long a τ, and JAVELIN's (blue), which stops at the "
            "baseline, too short a one.",
            experiment(_SLOW_DRW, sandbox.try_baselines, years=1),
        ),
        Step(
            "The two lines close in on the truth only once the baseline is ten times τ or more. A ten-year "
            "survey, like this curve, just begins to measure a τ of one year, and nothing slower.",
            experiment(_SLOW_DRW, sandbox.try_baselines, years=10),
        ),
    ]
