import qsoexplore as qx
from qsoexplore.analysis.lookalikes import MOST_EPOCHS, simulate_lookalikes
from qsoexplore.analysis.placement import Comparison, usual_sampling


def test_crts_curves_are_unlike_stripe_82_and_its_own_are_not(real):
    usual, shares = usual_sampling(real.survey("stripe82-sample"), "r"), {}
    for name in ("stripe82-sample", "crts"):
        survey = real.survey(name)
        curves = survey.lightcurves(ids=survey.objects.sample(60, random_state=1).index)
        shares[name] = sum(bool(Comparison.of(curve, usual).unlike) for _, curve in curves) / 60
    assert shares["crts"] > 0.9
    assert shares["stripe82-sample"] < 0.25


def test_each_measure_is_named(real):
    survey = real.survey("stripe82-sample")
    curve, usual = survey.lightcurve("70"), usual_sampling(survey, "r")
    assert Comparison.of(curve, usual).unlike == []
    assert Comparison.of(qx.LightCurve(curve.time, curve.mag, 10 * curve.err), usual).unlike == ["noise"]
    assert Comparison.of(qx.LightCurve(curve.time / 9, curve.mag, curve.err), usual).unlike == [
        "cadence",
        "baseline",
    ]


def test_simulations_tell_a_real_quasar_from_a_real_rr_lyrae(real):
    for object_id, sign in (("70", 1), ("4099", -1)):
        verdict = simulate_lookalikes(
            real.survey("stripe82-sample").lightcurve(object_id), each_class=15
        ).verdict()
        assert sign * verdict.margin > 0
        assert len(verdict.margins) == 30


def test_a_long_curve_is_shortened_like_its_lookalikes(real_data):
    curve = qx.read_lightcurve(real_data / "formats" / "Mrk335_asas.csv", band="g")
    short = simulate_lookalikes(curve, each_class=1).curve
    assert len(short) == MOST_EPOCHS
    assert short.baseline > 0.9 * curve.baseline
