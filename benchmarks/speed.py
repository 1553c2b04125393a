"""The likelihood and the fit beside their peers, on one core: `python -m benchmarks.speed`."""

import os
import tempfile
import time
from pathlib import Path

import emcee
import numpy as np
from eztao.ts import drw_fit

import qsoexplore as qx
from benchmarks import peers
from benchmarks.curves import pick
from qsoexplore.surveys.store import SurveyInfo, create_survey
from tests.surveys_support import long_table

BATCH = 256


def seconds(function, budget=0.3):
    """The median time of a call, after one to warm up."""
    function()
    times = []
    while sum(times) < budget or len(times) < 3:
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return np.median(times)


def likelihood(title, curves, model, terms):
    """Microseconds a parameter vector. Ours depends on the vector: half are from the prior, half the fit."""
    rows = []
    for curve in curves:
        thetas = np.vstack([qx.fit(curve, model).draws(BATCH // 2), model.sample_prior(BATCH // 2, curve, 0)])
        one_at_a_time = peers.with_celerite2(curve, terms)
        functions = (
            model.likelihood(curve),
            lambda batch, one=one_at_a_time: list(map(one, batch)),
            peers.with_tinygp(curve, terms),
        )
        rows.append(
            [
                seconds(lambda function=function, thetas=thetas: function(thetas)) / BATCH * 1e6
                for function in functions
            ]
        )
    ours, celerite2, tinygp = np.mean(rows, axis=0)
    print(
        f"{title}: ours {ours:.2f} µs, celerite2 {celerite2:.1f}, tinygp {tinygp:.2f}: "
        f"{min(celerite2, tinygp) / ours:.1f}×"
    )


def effective_rate(curves):
    """Effective samples a second of the worst parameter. The peer starts in the posterior."""
    model, rows = qx.InfiniteOU(), []
    for curve in curves:
        posterior, log_likelihood = qx.fit(curve, model), peers.with_celerite2(curve, peers.sixteen_terms)
        ours = min(posterior.ess.values()) / seconds(lambda curve=curve: qx.fit(curve, model))

        def log_posterior(theta, log_likelihood=log_likelihood):
            log_zeta, alpha, low, high = theta
            return (
                log_likelihood(theta)
                if -5 < log_zeta < 2 and abs(alpha) < 3 and -5 < low < high < 2
                else -np.inf
            )

        sampler, start = emcee.EnsembleSampler(32, 4, log_posterior), time.perf_counter()
        sampler.random_state = np.random.RandomState(0).get_state()
        sampler.run_mcmc(posterior.draws(32), 4000)
        rows.append(
            (ours, 32 * 4000 / sampler.get_autocorr_time(tol=0).max() / (time.perf_counter() - start))
        )
    ratios, (ours, peer) = np.divide(*np.transpose(rows)), np.median(rows, axis=0)
    print(
        f"effective samples a second: ours {ours:,.0f}, celerite2 with emcee {peer:.0f}: "
        f"median {np.median(ratios):,.0f}× (from {ratios.min():,.0f}× to {ratios.max():,.0f}×)"
    )


def survey_fit(curves):
    """Milliseconds an object, reading and storing included."""
    eztao = np.mean(
        [seconds(lambda c=c: drw_fit(c.time.copy(), c.mag.copy(), c.err.copy()), 0) for c in curves[:40]]
    )
    with tempfile.TemporaryDirectory() as folder:
        survey = create_survey(Path(folder) / "timed", None, [long_table(curves)], SurveyInfo("Timed"))
        for model in (qx.InfiniteOU(), qx.DRW()):
            start = time.perf_counter()
            survey.fits(model, workers=1)
            ours = (time.perf_counter() - start) / len(curves)
            print(f"{model.title} survey: {ours * 1e3:.1f} ms, EzTao {eztao * 1e3:.1f}: {ours / eztao:.2f}")


def long_curves():
    """The first 2,000 epochs of Zw 229-15 from Kepler and of Mrk 335 from ASAS-SN."""
    folder = Path(os.environ["QSOEXPLORE_TEST_DATA"]) / "formats"
    curves = (
        qx.read_lightcurve(folder / "kepler_zw229_Q7.fits"),
        qx.read_lightcurve(folder / "Mrk335_asas.csv", band="g"),
    )
    return [curve.select(np.arange(min(2000, len(curve)))) for curve in curves]


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {0})
    np.seterr(under="ignore")  # numpy's default, which importing EzTao changes
    quasars = pick("stripe82-sample", 8, "QSO", epochs=(55, 65))
    likelihood("infinite OU, 60 epochs", quasars[:4], qx.InfiniteOU(), peers.sixteen_terms)
    for curve in long_curves():
        likelihood(f"infinite OU, {len(curve):,} epochs", [curve], qx.InfiniteOU(), peers.sixteen_terms)
    likelihood("DRW, 60 epochs", quasars[:4], qx.DRW(), peers.one_term)
    effective_rate(quasars)
    survey_fit(pick("stripe82-sample", 400))
