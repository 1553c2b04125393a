"""Rank correlations, principal components, the amplitude grid and two-sample tests of a population."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.physics.regression import MIN_OBJECTS
from qsoexplore.physics.sample import SUBSAMPLES, Sample, label

PCA_VARIABLES = (
    "log_1pz",
    "log_l44",
    "log_m8",
    "log_eddington_ratio",
    "log_sf_amplitude",
    "log_sf_gamma",
    "log_sigma_drw",
)
MIN_PER_CELL = 3
MIN_COMPARED = 5
MIN_SIGNAL_TO_NOISE = 3
PERMUTATIONS = 999


def spearman(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Spearman's ρ and its two-sided p-value for each pair of columns, over the rows that have both."""
    from scipy.special import betainc

    rho, known = table.corr("spearman", min_periods=3), table.notna().astype(float)
    return rho, betainc((known.T @ known - 2) / 2, 0.5, (1 - rho**2).clip(0))


@dataclass(frozen=True, eq=False)
class Components:
    """The paper's Tables 1 and 2. Columns are PC1, PC2, ...; `correlations` are Spearman's."""

    eigenvalues: pd.Series
    vectors: pd.DataFrame
    correlations: pd.DataFrame
    p_values: pd.DataFrame
    objects: int

    @property
    def shares(self) -> pd.Series:
        return self.eigenvalues / self.eigenvalues.sum()


def principal_components(table: pd.DataFrame) -> Components:
    """PCA of the standardised columns, over complete rows. Each vector's largest weight is positive."""
    table = table.dropna()
    if len(table) < MIN_OBJECTS or (table.nunique() == 1).any():
        raise UserError(
            f"Principal components take {MIN_OBJECTS} objects that differ in every variable; "
            "use a larger sample with redshifts, masses and luminosities."
        )
    values, vectors = np.linalg.eigh(table.corr())
    values, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
    names = [f"PC{n + 1}" for n in range(len(values))]
    weights = pd.DataFrame(vectors, table.columns, names)
    scores = ((table - table.mean()) / table.std()) @ weights
    rho, p = (part.loc[table.columns, names] for part in spearman(table.join(scores)))
    return Components(pd.Series(values, names), weights, rho, p, len(table))


def amplitude_grid(sample: Sample, cells: int = 10) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Mean A in mag (NaN under three objects) and counts: redshift down, log L/L_Edd across."""
    known = sample.columns(["log_1pz", "log_eddington_ratio", "log_sf_amplitude"]).dropna()
    if len(known) < MIN_OBJECTS:
        raise UserError(f"The grid takes {MIN_OBJECTS} objects with a mass, a luminosity and an amplitude.")
    log_1pz, eddington, log_amplitude = known.to_numpy().T
    points = np.column_stack([10**log_1pz - 1, eddington])
    limits = np.percentile(points, [0.5, 99.5], axis=0).T.tolist()
    counts, edges = np.histogramdd(points, cells, limits)
    totals, _ = np.histogramdd(points, edges, weights=10**log_amplitude)
    rows, columns = ((edge[1:] + edge[:-1]) / 2 for edge in edges)
    means = totals / np.where(counts >= MIN_PER_CELL, counts, np.nan)
    return pd.DataFrame(means, rows, columns), pd.DataFrame(counts.astype(int), rows, columns)


@dataclass(frozen=True, eq=False)
class Comparison:
    """`values` holds each sub-sample's values under its title. `p_value` is never under 0.001."""

    variable: str
    values: dict[str, pd.Series]
    statistic: float
    p_value: float


def compare(sample: Sample, variable: str, first: str, second: str, *, seed: int = 0) -> Comparison:
    """The Anderson-Darling test of whether two sub-samples share a variable's distribution.

    As in the paper, pairwise fits of A and γ count only where they are measured to 3σ. Under the default
    fit's wider limits that cut would pick objects by their slope, so it is not made.
    """
    from scipy import stats

    values = sample.columns([variable])[variable]
    if sample.estimator == "pairwise" and variable in ("log_sf_amplitude", "log_sf_gamma", "sf_gamma"):
        signal = values if variable == "sf_gamma" else 1 / np.log(10)
        values = values.where(MIN_SIGNAL_TO_NOISE * sample.errors[variable] < signal)
    parts = [values[sample.select(name).values.index].dropna() for name in (first, second)]
    titles = [SUBSAMPLES.get(name, name) for name in (first, second)]
    for title, part in zip(titles, parts, strict=True):
        if len(part) < MIN_COMPARED:
            raise UserError(
                f"“{title}” has {len(part)} objects with {label(variable)} measured, and the test takes "
                f"{MIN_COMPARED}; choose another, or add the bal or radio_flux column that it needs."
            )
    if len(parts[0].index.intersection(parts[1].index)):
        raise UserError(f"“{titles[0]}” and “{titles[1]}” share objects; choose sub-samples that do not.")
    if pd.concat(parts).nunique() == 1:
        raise UserError(f"{label(variable)} is the same for every object; choose another variable.")
    with warnings.catch_warnings(action="ignore"):  # that its table of p-values ends at 0.001 and 0.25
        result = stats.anderson_ksamp(parts)
        p_value = result.pvalue
        if p_value >= 0.25:
            method = stats.PermutationMethod(
                PERMUTATIONS if len(values) < 2000 else 199, batch=50, random_state=seed
            )
            p_value = stats.anderson_ksamp(parts, method=method).pvalue
    return Comparison(
        variable, dict(zip(titles, parts, strict=True)), float(result.statistic), float(p_value)
    )
