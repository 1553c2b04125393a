"""A population of quasars as one table: its variables, their errors, and its sub-samples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import Array
from qsoexplore.physics import accretion
from qsoexplore.physics.bias import MAX_DRW_GAMMA, check_estimator
from qsoexplore.physics.regression import Regression, regress
from qsoexplore.progress import Progress, silent

VARIABILITY = {
    "log_sf_amplitude": "log A (mag)",
    "sf_gamma": "γ",
    "log_sf_gamma": "log γ",
    "log_sigma_drw": "log σ_DRW (mag/√d)",
    "log_excess_variance": "log σ²_rms",
}
PHYSICAL = {
    "log_1pz": "log(1+z)",
    "log_l44": "log L5100 (10⁴⁴ erg/s)",
    "log_m8": "log M (10⁸ M☉)",
    "log_eddington_ratio": "log L/L_Edd",
    "log_accretion_rate": "log dM/dt (M☉/yr)",
}
LABELS = VARIABILITY | PHYSICAL | {"log_radio_loudness": "log R (radio loudness)"}
SUBSAMPLES = {
    "paper": "Variable and well sampled",
    "all": "All with a redshift",
    "well_sampled": "Well sampled",
    "variable": "Variable",
    "non_variable": "Not variable",
    "bal": "BAL",
    "not_bal": "Not BAL",
    "radio_loud": "Radio-loud",
    "radio_quiet": "Radio-quiet",
    "steep": f"γ above {MAX_DRW_GAMMA}",
    "not_steep": f"γ up to {MAX_DRW_GAMMA}",
    "not_c_iv": "Mass from our fit, not by C IV",
}
ASSUMED_ERRORS = {"log_m8": 0.1, "log_l44": 0.05}  # dex, where the catalogue gives none

# Powers of (L5100, M) in each variable that is made of them.
_POWERS = {
    "log_l44": (1.0, 0.0),
    "log_m8": (0.0, 1.0),
    "log_eddington_ratio": accretion.EDDINGTON_POWERS,
    "log_accretion_rate": accretion.ACCRETION_POWERS,
}
_DERIVED = ("log_eddington_ratio", "log_accretion_rate")
# Catalogue columns that are used above, or are no property of a black hole.
_USED = {"redshift", "log_mass", "log_lbol", "log_l5100", "bal", "radio_flux"}
_USED |= {"ra", "dec", "in_paper", "extinction_u", "period", "ug", "gr", "ri", "iz"}


def label(name: str) -> str:
    return LABELS.get(name, name)


def short_label(name: str) -> str:
    """The label without its unit."""
    return LABELS[name].split(" (")[0] if name in LABELS else name


@dataclass(frozen=True, eq=False)
class Sample:
    """By object_id: `values`, their 1σ `errors` (NaN if not given), and `members` of each sub-sample."""

    values: pd.DataFrame
    errors: pd.DataFrame
    members: pd.DataFrame
    estimator: str

    @classmethod
    def of(cls, catalogue: pd.DataFrame, features: pd.DataFrame, estimator: str = "process") -> "Sample":
        """Join a catalogue to its variability features. `estimator` picks the structure-function fit."""
        check_estimator(estimator)
        catalogue = catalogue.loc[features.index]
        variability, physical = _variability(features, estimator), _physical(catalogue)
        own, flags = _users_columns(catalogue)
        columns = own | variability | physical
        loudness, classes = _radio(catalogue, features)
        columns["log_radio_loudness"] = (loudness, np.nan)
        values, errors = (
            pd.DataFrame({name: pair[part] for name, pair in columns.items()}, features.index, dtype=float)
            for part in (0, 1)
        )
        variable, sampled, bal = (
            features["variable"],
            features["well_sampled"] == 1,
            _column(catalogue, "bal"),
        )
        lines = catalogue.get("mass_lines", pd.Series(None, catalogue.index, object))
        members = {
            "paper": (variable == 1) & sampled,
            "all": True,
            "well_sampled": sampled,
            "variable": variable == 1,
            "non_variable": variable == 0,
            "bal": bal > 0,
            "not_bal": bal == 0,
            **classes,
            "steep": values["sf_gamma"] > MAX_DRW_GAMMA,
            "not_steep": values["sf_gamma"] <= MAX_DRW_GAMMA,
            "not_c_iv": lines.notna() & (lines != "C IV"),
        }
        order = [*LABELS, *(name for name in own if name not in LABELS)]
        return cls(
            values[order], errors[order], pd.DataFrame(members | flags, features.index, dtype=bool), estimator
        )

    def __len__(self) -> int:
        return len(self.values)

    @property
    def variables(self) -> list[str]:
        """Those that at least one object has."""
        return list(self.values.columns[self.values.notna().any()])

    def select(self, subsample: str = "paper", redshift: tuple[float, float] = (0, np.inf)) -> "Sample":
        if subsample not in self.members:
            raise UserError(f"There is no sub-sample {subsample!r}; choose from {', '.join(self.members)}.")
        return self.where(
            self.members[subsample] & self.values["log_1pz"].between(*np.log10(np.add(1, redshift)))
        )

    def where(self, keep: pd.Series) -> "Sample":
        """The objects for which a boolean Series holds."""
        return replace(self, values=self.values[keep], errors=self.errors[keep], members=self.members[keep])

    def columns(self, names: Sequence[str]) -> pd.DataFrame:
        for name in names:
            if name not in self.values:
                raise UserError(f"There is no variable {name!r}; choose from {', '.join(self.variables)}.")
        return self.values[list(names)]

    def assumed_for(self, names: Sequence[str]) -> list[str]:
        """The variables whose errors a regression among `names` would have to assume."""
        errors = self.errors[self.columns(names).notna().all(axis=1)]
        powers = np.array([_POWERS.get(name, (0, 0)) for name in names]).T
        needed = [name for name, used in zip(("log_l44", "log_m8"), powers, strict=True) if used.any()]
        needed += [name for name in names if name not in _POWERS]
        return [name for name in needed if errors[name].isna().any()]

    def covariance(self, names: Sequence[str], assumed: Mapping[str, float] | None = None) -> Array:
        """Each object's error covariance (N, d, d). Those made of one mass or luminosity share its error.

        `assumed` gives errors by variable for objects that have none; for the rest see ASSUMED_ERRORS, or 0.
        """
        assumed = ASSUMED_ERRORS | dict(assumed or {})
        if unused := [name for name in assumed if name not in self.values or name in _DERIVED]:
            raise UserError(
                f"An error cannot be assumed for {unused[0]!r}; name a variable such as log_m8 or log_l44, "
                "from which those of L/L_Edd and dM/dt follow."
            )
        if not all(0 <= error < np.inf for error in assumed.values()):
            raise UserError("An assumed error must be zero or a positive number.")
        errors = self.errors.fillna(assumed).fillna(0)
        powers = np.array([_POWERS.get(name, (0, 0)) for name in names])
        shared = powers * errors[["log_l44", "log_m8"]].to_numpy()[:, None]
        own = errors[list(names)].to_numpy() * ~powers.any(axis=1)
        return shared @ shared.transpose(0, 2, 1) + own[:, :, None] ** 2 * np.eye(len(names))

    def regress(
        self,
        response: str = "log_sf_amplitude",
        predictors: Sequence[str] = ("log_1pz", "log_eddington_ratio"),
        *,
        assumed: Mapping[str, float] | None = None,
        seed: int = 0,
        progress: Progress = silent,
    ) -> Regression:
        """Kelly's regression of one variable on others."""
        names = [predictors, response] if isinstance(predictors, str) else [*predictors, response]
        if len(set(names)) < len(names):
            raise UserError("A variable is named twice; the response cannot be a predictor too.")
        data = self.columns(names)
        if sum(name in _POWERS for name in names) > 2:
            raise UserError("Any two of L5100, M, L/L_Edd and dM/dt fix the others; use at most two of them.")
        if absent := [name for name in names if len(data) and data[name].isna().all()]:
            raise UserError(f"No object here has {label(absent[0])}; choose another variable or sub-sample.")
        return regress(data, self.covariance(names, assumed), seed=seed, progress=progress)

    def table(self) -> pd.DataFrame:
        """Everything in one table, for export."""
        errors = self.errors.loc[:, (self.errors > 0).any()].add_suffix("_err")
        return pd.concat([self.values[self.variables], errors, self.members.add_prefix("is_")], axis=1)


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return pd.to_numeric(table.get(name, pd.Series(np.nan, table.index)), errors="coerce").astype(float)


def _log(values: pd.Series, errors: pd.Series) -> tuple[pd.Series, pd.Series]:
    positive = values.where(values > 0)
    return np.log10(positive), errors / positive / np.log(10)


def _variability(features: pd.DataFrame, estimator: str) -> dict[str, tuple]:
    def estimate(name: str) -> tuple[pd.Series, pd.Series]:
        low, median, high = (_column(features, name + end) for end in ("_low", "", "_high"))
        return median, (high - low) / 2

    prefix = "pairwise_" if estimator == "pairwise" else ""
    return {
        "log_sf_amplitude": estimate(prefix + "log_sf_amplitude"),
        "sf_gamma": estimate(prefix + "sf_gamma"),
        "log_sf_gamma": _log(*estimate(prefix + "sf_gamma")),
        "log_sigma_drw": estimate("log_sigma_drw"),
        "log_excess_variance": _log(features["excess_variance"], features["excess_variance_err"]),
    }


def _physical(catalogue: pd.DataFrame) -> dict[str, tuple]:
    def positive(name: str) -> pd.Series:
        """Catalogues write 0 or −1 for a missing logarithm or error."""
        column = _column(catalogue, name)
        return column.where(column > 0)

    mass = positive("log_mass")
    light = positive("log_l5100").fillna(positive("log_lbol") - accretion.LOG_BOLOMETRIC_CORRECTION)
    return {
        "log_1pz": (np.log10(1 + _column(catalogue, "redshift")), 0.0),
        "log_l44": (light - 44, positive("log_l5100_err").fillna(positive("log_lbol_err"))),
        "log_m8": (mass - 8, positive("log_mass_err")),
        "log_eddington_ratio": (accretion.log_eddington_ratio(light, mass), np.nan),
        "log_accretion_rate": (accretion.log_accretion_rate(light, mass), np.nan),
    }


def _radio(catalogue: pd.DataFrame, features: pd.DataFrame) -> tuple[pd.Series, dict[str, pd.Series]]:
    """log R of the detections. An undetected object is radio-quiet only if it is so at FIRST's limit."""
    flux = _column(catalogue, "radio_flux")
    detected = flux > 0
    g_mag = _column(catalogue, "mag").fillna(features["mean_mag"]) + _column(catalogue, "gr").fillna(0)
    flux = flux.where(detected, accretion.FIRST_LIMIT if flux.notna().any() else np.nan)
    ratio = accretion.radio_loudness(flux, g_mag, _column(catalogue, "redshift"))
    loud, quiet = detected & (ratio >= accretion.RADIO_LOUD), ratio < accretion.RADIO_LOUD
    return np.log10(ratio.where(detected)), {"radio_loud": loud, "radio_quiet": quiet}


def _users_columns(catalogue: pd.DataFrame) -> tuple[dict[str, tuple], dict[str, pd.Series]]:
    """The other numeric columns: yes/no ones become two sub-samples each, the rest variables."""
    variables = {}
    flags: dict[str, pd.Series] = {}
    for name in catalogue.select_dtypes(["number", "bool"]):
        column = _column(catalogue, name)
        if name in _USED or name in SUBSAMPLES or name.endswith("_err") or column.isna().all():
            continue
        if column.dropna().isin([0, 1]).all():
            flags |= {name: column == 1, f"not {name}": column == 0}
        else:
            variables[name] = (column, _column(catalogue, f"{name}_err"))
    return variables, flags
