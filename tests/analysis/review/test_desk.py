from dataclasses import replace

import numpy as np
import pytest

from qsoexplore.analysis.review.bands import lone_jumps
from qsoexplore.analysis.review.case import Margins
from qsoexplore.analysis.review.desk import Desk
from qsoexplore.analysis.review.diagnosis import diagnose
from qsoexplore.analysis.review.evidence import examine
from qsoexplore.analysis.review.links import external_links
from qsoexplore.analysis.review.suspects import find_suspects, threshold
from qsoexplore.errors import UserError
from qsoexplore.inference import fit
from qsoexplore.lightcurve import LightCurve
from qsoexplore.models.drw import DRW
from qsoexplore.selection.hyperplane import INF4, published_planes
from qsoexplore.surveys.survey import Survey
from tests.surveys_support import small_survey

TIME = np.sort(np.random.default_rng(0).uniform(0, 3000, 70))
WANDERING = DRW().simulate(TIME, np.log10([0.25, 600]), seed=1)


def observed(signal, scatter=0.02, epochs=slice(None)):
    mag = 19 + signal + np.random.default_rng(2).normal(0, scatter, len(TIME))
    return LightCurve(TIME, mag, np.full(len(TIME), 0.02)).select(np.arange(len(TIME))[epochs])


@pytest.fixture
def desk():
    return Desk.open("demo")


def test_suspects_are_the_planted_epochs_and_not_their_neighbours():
    spikes = np.zeros(len(TIME))
    spikes[[10, 40]] = 2.5, -0.6  # the first hides the second until it is masked
    assert find_suspects(fit(observed(WANDERING + spikes), "infinite-ou")).epochs == (10, 40)
    assert find_suspects(fit(observed(WANDERING), "infinite-ou")).epochs == ()
    assert examine(observed(WANDERING + spikes), [3, 10]).suspects.epochs == (40,)
    assert threshold(60) == 3.5 < threshold(10_000) < 5


@pytest.mark.parametrize(
    ("curve", "start"),
    [
        (observed(0.3 * np.sin(2 * np.pi * TIME / 0.61)), "Periodic at 0.61 d"),
        (observed(WANDERING, epochs=slice(None, None, 7)), "Too few epochs: only 10"),
        (observed(0), "Barely varies"),
        (observed(WANDERING, scatter=0.08), "Scatter beyond the quoted errors, 0.0"),
        (observed(0, scatter=0.3), "Changes as fast as a star"),
        (observed(WANDERING), "Wanders slowly"),
    ],
)
def test_the_diagnosis_names_what_was_simulated(curve, start):
    assert next(diagnose(examine(curve), Margins(-1, -1, -1, -1), 0.0)).text.startswith(start)


def test_jumps_are_doubted_only_if_the_other_bands_lack_them():
    jumps = np.where(np.arange(len(TIME)) % 10, 0, 1.5)
    jumpy, calm = observed(jumps), observed(0)
    assert lone_jumps(jumpy, [calm, calm]) == pytest.approx([1.5] * 7, abs=0.1)
    other_nights = LightCurve(TIME + 0.03, calm.mag, calm.err)
    for others in ([], [calm], [calm, other_nights], [observed(0.7 * jumps), observed(2 * jumps)]):
        assert not len(lone_jumps(jumpy, others))
    assert not len(lone_jumps(calm, [jumpy, jumpy]))


def test_a_real_quasar_is_missed_for_one_epoch_and_crosses_when_it_is_masked(desk, real):
    real.copy("stripe82-sample")
    desk = replace(desk, survey=Survey.open("stripe82-sample"), plane=published_planes()[1.0])
    before = desk.case("2060885")
    assert before.diagnosis == "One epoch 8σ off; without it this is a quasar"
    assert before.evidence.suspects.epochs == (before.evidence.curve.mag.argmin(),)

    desk.store.mask(before.evidence.curve, before.evidence.suspects.epochs)
    after = desk.case("2060885")
    assert after.diagnosis == "With one epoch masked this is a quasar"
    assert after.margins.original == before.margins.current < 0 < after.margins.current
    assert after.margins.current == before.margins.cleaned
    assert before.share < 0.5 < after.share


def test_queues_hold_what_their_names_say(desk):
    fits, labels = desk.survey.stored_fits().dropna(subset="alpha"), desk.survey.objects["label"]
    score = fits[list(INF4)] @ desk.plane.coefficients + desk.plane.offset
    members = {
        "missed": (labels == "QSO") & (score > 0),
        "intruders": (labels == "STAR") & (score < 0),
        "candidates": labels.isna() & (score < 0),
    }
    for name, expected in members.items():
        assert list(desk.queue(name).index) == list(score[expected].abs().sort_values(ascending=False).index)
    assert list(desk.queue("uncertain").index) == list(score.abs().sort_values().index[:500])
    with pytest.raises(UserError, match="choose from missed"):
        desk.queue("odd")


def test_a_case_agrees_with_the_surveys_fits(desk):
    object_id = desk.queue("uncertain").query("epochs > 50").index[0]
    case = desk.case(object_id)
    assert case.margins.current == pytest.approx(desk.selection.margin[object_id], abs=0.05)
    chain = case.evidence.posterior.samples[list(INF4)].to_numpy()
    assert case.share == np.mean(chain @ desk.plane.coefficients + desk.plane.offset < 0)
    assert "straddles" in [finding.kind for finding in case.findings]

    values = desk.selection.population.fits[list(INF4)]
    distance = (((values - np.median(chain, axis=0)) / values.std()) ** 2).sum(axis=1).drop(object_id)
    assert list(case.neighbours.index) == list(
        distance[desk.survey.objects["label"].notna()].nsmallest(5).index
    )


def test_reviews_retrain_the_plane_only_when_asked(desk):
    for object_id in desk.queue("intruders").index:
        desk.store.set_verdict(object_id, "QSO")
    assert Desk.open("demo").plane == desk.plane
    taught = Desk.open("demo", retrain=True)
    assert len(taught.queue("missed")) < len(desk.queue("missed"))

    curve = desk.survey.lightcurve(desk.queue("missed").index[0])
    desk.store.mask(curve, range(len(curve) // 2))
    assert Desk.open("demo", retrain=True).plane != taught.plane


def test_masking_nearly_everything_says_what_to_do(desk):
    curve = desk.survey.lightcurve("sim0003")
    desk.store.mask(curve, range(3, len(curve)))
    with pytest.raises(UserError, match="Only 3 epochs are left unmasked"):
        desk.case("sim0003")


def test_a_classifier_rescores_the_masked_curve():
    desk = Desk.open(small_survey(quasars=12, stars=12), classifier="takata", ratio=2)
    whole = desk.case("q0")
    assert whole.margins.current == pytest.approx(desk.trained.scores["log_odds"]["q0"] + np.log(2))
    driver = desk.trained.verdict("q0").drivers.idxmax()
    assert dict(whole.findings)["feature"].endswith(desk.trained.classifier.meanings.get(driver, driver))
    desk.store.mask(whole.evidence.curve, range(25))
    masked = desk.case("q0").margins
    assert masked.original == whole.margins.current != masked.current


def test_links_hold_the_position():
    links = external_links(-10.5, 1.25)
    assert links["SkyServer"].endswith("?ra=349.500000&dec=1.250000")
    assert "Coord=349.500000%20%2B1.250000&" in links["SIMBAD"]
    assert external_links(np.nan, 0) == external_links(0, np.nan) == {}
