"""Sánchez-Sáez et al. (2018): variability against black-hole physics, repeated on another survey."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from qsoexplore.analysis import physics
from qsoexplore.analysis.trials import check_trials
from qsoexplore.errors import UserError
from qsoexplore.physics import bias
from qsoexplore.physics.sample import ASSUMED_ERRORS, Sample, short_label
from qsoexplore.physics.statistics import PCA_VARIABLES, principal_components
from qsoexplore.reproduce import Options, Paper, Reproduction, Row
from qsoexplore.selection.published import printed_table
from qsoexplore.surveys import datasets
from qsoexplore.surveys.survey import Survey

SURVEY = "stripe82-sample"
OBJECTS = 2000  # with masses, unless the run is full; the paper's sample has 1,112
TRIALS, FULL_TRIALS = 200, 1000
DRWS_PER_TRIAL = 5  # on the survey's cadences: a share of a few per cent takes many to measure


def run(options: Options) -> Reproduction:
    trials = check_trials(options.trials or (FULL_TRIALS if options.full else TRIALS))
    survey = Survey.open(options.survey or datasets.folder(SURVEY))
    masses = physics.catalogue(survey).reindex(columns=["log_mass"]).dropna()
    if masses.empty:
        raise UserError(
            f"{survey.name} has no black-hole masses; add log_mass and log_lbol, or attach spectra."
        )
    chosen = masses if options.full else masses.sample(min(OBJECTS, len(masses)), random_state=options.seed)
    measured = {
        estimator: physics.quasars(
            survey, estimator=estimator, ids=chosen.index, workers=options.workers, progress=options.progress
        )
        for estimator in bias.ESTIMATORS
    }
    sample = measured["pairwise"].select()
    slopes = physics.slopes_against_drw(
        survey, sample, estimator="pairwise", trials=DRWS_PER_TRIAL * trials, progress=options.progress
    )
    rows = [
        *_simulation(trials, options.seed),
        *_distribution(measured["pairwise"].select("well_sampled"), sample),
        *_steep(slopes),
        *_components(sample),
        *_regressions(sample, options),
    ]
    own = measured["process"].select().regress(seed=options.seed).summary().loc["log_eddington_ratio"]
    kind = "simulated quasars" if survey.info.simulated else "quasars"
    notes = [
        "The survey differs: the paper has 1,112 QUEST-La Silla quasars in the Q band with masses from its "
        f"own line fits; ours are {len(sample):,} variable, well-sampled {kind} of {survey.name} in "
        f"{survey.default_band} with the catalogue's masses, which may come from C IV. Expect like trends, "
        "not equal numbers.",
        f"A and γ come from the paper's pairwise fit. With the default Gaussian-process fit, the slope on "
        f"log L/L_Edd in regression 11 is {own['median']:.2f} ± {own['error']:.2f}.",
        f"Where the catalogue gives no errors, {ASSUMED_ERRORS['log_m8']} dex is assumed for masses and "
        f"{ASSUMED_ERRORS['log_l44']} dex for luminosities.",
        "A principal component's sign is arbitrary; ours are turned to agree with the paper's.",
        f"Section III.4 uses {trials:,} simulated curves on a seasonal cadence like the paper's.",
    ]
    if len(chosen) < len(masses):
        notes.append(
            f"This run drew {len(chosen):,} of the {len(masses):,} objects with masses; --full takes all."
        )
    return Reproduction(rows, notes)


def _simulation(trials: int, seed: int) -> Iterator[Row]:
    found = bias.recover(bias.paper_cadence(), trials=trials, estimator="pairwise", seed=seed)
    for name, symbol, median, spread in (("amplitude", "A", 0.24, 0.04), ("gamma", "γ", 0.39, 0.07)):
        yield Row("Section III.4", f"7,000-day DRW: median {symbol}", median, found[name].median())
        yield Row(
            "Section III.4", f"7,000-day DRW: standard deviation of {symbol}", spread, found[name].std()
        )
    yield Row("Section III.4", "7,000-day DRW: ρ of A and γ", 0.88, found.corr("spearman").iloc[0, 1])


def _distribution(well_sampled: Sample, sample: Sample) -> Iterator[Row]:
    yield Row(
        "Section III.5", "variable share of the well sampled", 0.902, well_sampled.members["variable"].mean()
    )
    yield Row("Section III.5", "median A", 0.19, 10 ** sample.values["log_sf_amplitude"].median())
    yield Row("Section III.5", "median γ", 0.53, sample.values["sf_gamma"].median())


def _steep(slopes: physics.Slopes) -> Iterator[Row]:
    quantities = {"share with γ above 0.75": 0.206, "the same for simulated DRWs on these cadences": None}
    for (quantity, paper), share, gammas in zip(quantities.items(), slopes.shares, slopes, strict=True):
        error = np.sqrt(share * (1 - share) / len(gammas))
        yield Row("Section VI.3.3", quantity, paper, share, {"ours_error": error})


def _components(sample: Sample) -> Iterator[Row]:
    found = principal_components(sample.columns(PCA_VARIABLES))
    printed = printed_table("sanchez-saez-tables1-2").set_index(["table", "row"])
    weights = printed.loc[1].loc[list(PCA_VARIABLES)]
    signs = np.sign((weights * found.vectors[weights.columns]).sum())
    totals = {"eigenvalue": found.eigenvalues, "percentage": 100 * found.shares}
    totals["cumulative percentage"] = totals["percentage"].cumsum()
    ours = {1: pd.concat([pd.DataFrame(totals).T, found.vectors * signs]), 2: found.correlations * signs}
    for (table, row), figures in printed.iterrows():
        for component, figure in figures.dropna().items():
            yield Row(
                f"Table {table}", f"{component}: {short_label(row)}", figure, ours[table].loc[row, component]
            )


def _regressions(sample: Sample, options: Options) -> Iterator[Row]:
    models = printed_table("sanchez-saez-regressions").groupby(["table", "model", "response"], sort=False)
    for done, ((table, model, response), terms) in enumerate(models):
        options.progress("Fitting the regressions", done, len(models))
        predictors = list(terms["term"].iloc[1:-1])
        summary = sample.regress(response, predictors, seed=options.seed).summary()
        for term, value, error in terms[["term", "value", "error"]].itertuples(index=False):
            what = f"slope on {short_label(term)}" if term in predictors else term
            errors = {"paper_error": error, "ours_error": summary.loc[term, "error"]}
            quantity = f"#{model} {short_label(response)}: {what}"
            yield Row(f"Table {table}", quantity, value, summary.loc[term, "median"], errors)


PAPER = Paper("sanchez-saez", "Sánchez-Sáez et al. (2018): variability and black-hole physics", run)
