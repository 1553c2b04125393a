"""The physics' timings and accuracy: `python -m benchmarks.physics [FOLDER_OF_SDSS_SPECTRA]`.

Needs `stripe82-sample` and `templates` to have been fetched.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import qsoexplore as qx
from benchmarks.curves import pick
from qsoexplore.physics import bias
from qsoexplore.physics.regression import regress
from qsoexplore.physics.spectra.measure import measure
from qsoexplore.surveys.spectra import fetched_templates, read_spectrum
from tests.physics import simulated


def seconds(action, inputs):
    """Processor time for each input, after one call to warm up."""
    action(inputs[0])
    times = []
    for one in inputs:
        start = time.process_time()
        action(one)
        times.append(time.process_time() - start)
    return np.array(times)


def structure_function_speed():
    rng, sets = np.random.default_rng(0), {"Stripe 82 quasars": pick("stripe82-sample", 50, "QSO")}
    for epochs in (300, 1000, 5000):
        days, err = np.sort(rng.uniform(0, 3000, epochs)), np.full(epochs, 0.03)
        mags = qx.DRW().simulate(days, [-0.7, 2.5], err, seed=rng, size=3)
        sets[f"{epochs} simulated epochs"] = [qx.LightCurve(days, mag, err) for mag in mags]
    for title, curves in sets.items():
        fits = {name: lambda curve, fit=fit: fit(curve, 0).row() for name, fit in bias.ESTIMATORS.items()}
        costs = {name: seconds(fit, curves).mean() for name, fit in (fits | {"infinite OU": qx.fit}).items()}
        print(f"{title}: " + ", ".join(f"{name} {1e3 * cost:.1f} ms" for name, cost in costs.items()))


def coverage(title, cadences, trials, redshift=1.5):
    rng, covered = np.random.default_rng(0), {name: [] for name in bias.ESTIMATORS}
    for trial in range(trials):
        cadence, truth = cadences[trial % len(cadences)], rng.uniform([-1.2, 0.1], [-0.4, 0.9])
        curve = simulated.power_law_curve(cadence, 10 ** truth[0], truth[1], rng, redshift)
        for name, estimator in bias.ESTIMATORS.items():
            fit = estimator(curve, redshift)
            low, _, high = np.transpose([fit.log_amplitude, fit.gamma])
            covered[name].append((low < truth) & (truth < high))
    for name, hits in covered.items():
        print("{}, {} fit: 68% limits cover A {:.1%}, γ {:.1%}".format(title, name, *np.mean(hits, axis=0)))


def regression():
    data, errors = simulated.regression_data(5000, seed=0)
    print(regress(data, errors).summary().assign(truth=[1, 2, -1, 0.5]).round(3))
    design = np.column_stack([np.ones(len(data)), data[["a", "b"]]])
    best, squares, *_ = np.linalg.lstsq(design, data["y"])
    print("Least squares:", best.round(3), "scatter", np.sqrt(squares / len(data)).round(3))
    print(f"5,000 objects: {seconds(lambda table: regress(table, errors), [data])[0]:.1f} s")


def simulated_spectra(trials=30):
    templates, rng, found = fetched_templates(), np.random.default_rng(0), {}
    for seed in range(trials):
        for redshift in (0.42, 2.0):
            core = rng.uniform(2000, 6000)
            spectrum = simulated.quasar_spectrum(redshift, core=core, templates=templates, seed=seed)
            for line in measure(spectrum, templates, redshift=redshift).lines:
                if line.log_mass:
                    miss = line.profile.fwhm - simulated.true_fwhm(core)
                    relative = miss / simulated.true_fwhm(core)
                    found.setdefault(line.line.title, []).append(
                        (relative, abs(miss) < line.profile.fwhm_error)
                    )
    for title, rows in found.items():
        relative, within = np.transpose(rows)
        print(
            f"{title}: FWHM off by {relative.mean():+.1%} ± {relative.std():.1%}, "
            f"within 1σ in {within.mean():.0%} of {len(rows)}"
        )


def real_spectra(folder):
    files, templates = sorted(Path(folder).glob("spec-*.fits")), fetched_templates()
    times = seconds(lambda file: measure(read_spectrum(file), templates).row(), files)
    print(f"{len(files)} spectra: median {np.median(times):.2f} s, slowest {times.max():.2f} s")
    start = time.perf_counter()
    subprocess.run(["qsoexplore", "spectrum", files[times.argmax()]], check=True, capture_output=True)
    print(f"The slowest from the command line, with start-up: {time.perf_counter() - start:.2f} s")
    rng, outcomes = np.random.default_rng(0), []
    for spectrum in map(read_spectrum, files):
        if not measure(spectrum, templates).reason:
            for wrong in rng.uniform(0.05, 4, 5):
                if abs(wrong - spectrum.redshift) > 0.03 * (1 + wrong):
                    outcomes.append(measure(spectrum, templates, redshift=wrong).reason or "")
    contradicted = sum("contradicts" in outcome for outcome in outcomes)
    print(f"{len(outcomes)} wrong redshifts: {contradicted} contradicted, {outcomes.count('')} given a mass")


if __name__ == "__main__":
    structure_function_speed()
    coverage("Stripe 82", pick("stripe82-sample", 100, "QSO"), 1000)
    coverage("Nightly", [simulated.cadence(np.arange(300.0), 0.005)], 300)
    regression()
    simulated_spectra()
    if sys.argv[1:]:
        real_spectra(sys.argv[1])
