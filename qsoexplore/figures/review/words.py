"""Captions and facts, for the Review tab and the report."""

from html import escape

import pandas as pd

from qsoexplore.analysis.review.case import Case
from qsoexplore.figures import style

CURVES = "Bands are shifted together; below, how far each epoch is off what the others predict."
PLANE = "The posterior (violet), and the plane edge-on."
PERIODOGRAM = "Lomb–Scargle; the best period is dotted."
COLOURS = "The large dot is this object."


def folding(case: Case) -> str:
    period = case.evidence.period
    return (
        f"The period explains {period.explained:.0%} of the variance."
        if case.evidence.periodic
        else "This period is not significant."
    )


def class_name(label: object) -> str:
    return style.CLASS_NAMES[label if isinstance(label, str) else "unlabelled"]


def short_title(classifier: str) -> str:
    """A classifier's title up to its colon, which is whose it is."""
    return classifier.partition(":")[0]


def side(margin: float) -> str:
    return "quasar" if margin > 0 else "star" if margin <= 0 else "no verdict"


def facts(case: Case) -> str:
    """The catalogue's word, the judge's, and a few numbers, as one line of plain text."""
    known, curve = case.properties.dropna(), case.evidence.curve
    kind = f" ({known['type']})" if "type" in known else ""
    parts = [
        f"Catalogue: {class_name(known.get('label')).lower()}{kind}",
        f"By {case.judge}: {side(case.margins.current)}",
        f"{len(curve):,} epochs" + f", {len(case.evidence.masked)} masked" * bool(len(case.evidence.masked)),
    ]
    numbers = pd.to_numeric(known.reindex(["redshift", "mag"]), "coerce").dropna()
    parts += [
        {"redshift": "z = {:.2f}", "mag": "{:.1f} mag"}[name].format(value) for name, value in numbers.items()
    ]
    if not case.evidence.posterior.converged:
        parts.append("the fit did not converge")
    return " · ".join(parts)


def links(case: Case) -> str:
    """HTML links that tell the other site nothing but the position."""
    return " ".join(
        f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">{name} ↗</a>'
        for name, address in case.links.items()
    )
