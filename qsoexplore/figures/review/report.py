"""One HTML file for an object or a queue. It holds no script and loads nothing."""

from collections import Counter
from collections.abc import Sequence
from html import escape

import plotly.graph_objects as go

from qsoexplore.analysis.review.case import Case
from qsoexplore.analysis.review.desk import Desk
from qsoexplore.analysis.review.store import VERDICTS, Entry
from qsoexplore.errors import UserError
from qsoexplore.figures import style
from qsoexplore.figures.review import context, curves, svg, words
from qsoexplore.progress import Progress, silent

MAX_OBJECTS = 1000

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = f"""
body {{ font: 14px/1.45 {style.FONT}; color: {style.INK} }}
body {{ max-width: 1100px; margin: 2em auto; padding: 0 1em }}
h1, h2 {{ margin: 0; overflow-wrap: anywhere }} p {{ margin: .3em 0; overflow-wrap: anywhere }}
a {{ color: {style.BLUE}; text-decoration: none; margin-right: .6em }}
section {{ border-top: 1px solid {style.FAINT}; margin-top: 2em; padding-top: 1em; break-inside: avoid }}
table {{ border-collapse: collapse; margin: 1em 0; width: 100% }}
td, th {{ text-align: left; padding: .25em 1em .25em 0; border-bottom: 1px solid {style.GRID} }}
figure {{ margin: .6em 0 }} figcaption, .muted {{ color: {style.MUTED}; font-size: 12px }}
.diagnosis {{ font-size: 18px }} .row {{ display: grid; grid-template-columns: repeat(4, 1fr); gap: 1em }}
"""


def report(desk: Desk, ids: Sequence[str], title: str = "Review", progress: Progress = silent) -> str:
    """The page for these objects, with their saved masks, verdicts, tags and notes."""
    ids = [ids] if isinstance(ids, str) else list(ids)
    if not 1 <= len(ids) <= MAX_OBJECTS:
        raise UserError(f"A report holds 1 to {MAX_OBJECTS:,} objects, not {len(ids):,}; choose another set.")
    survey, population = desk.survey, desk.selection.population
    fits = context.backdrop(population.fits, population.labels)
    objects = context.backdrop(survey.objects, survey.objects["label"])
    rows, sections, reasons = [], [], Counter[str]()
    for number, object_id in enumerate(ids):
        progress("Writing the report", number, len(ids))
        entry = desk.store.entry(object_id)
        try:
            case = desk.case(object_id)
        except UserError as error:
            kind, diagnosis, details = "not fitted", str(error), ""
        else:
            kind, diagnosis = case.findings[0]
            details = _details(case, context.against_plane(case, fits), context.colour_colour(case, objects))
        reasons[kind] += 1
        cells = (diagnosis, VERDICTS.get(entry.verdict or "", ""), ", ".join(entry.tags), entry.note)
        row = "".join(f"<td>{escape(cell)}" for cell in cells)
        rows.append(f'<tr><td><a href="#object-{number}">{escape(object_id)}</a>{row}')
        heading = f'<h2>{escape(object_id)}</h2><p class="diagnosis">{escape(diagnosis)}</p>'
        sections.append(f'<section id="object-{number}">{heading}{_entry(entry)}{details}</section>')

    setting = (
        f"{survey.info.title}{' (simulated data)' * survey.info.simulated}, {desk.band} band. Verdicts "
        f"are by {desk.selection.title}, at a QSO/star ratio of {desk.ratio:g}. {survey.info.caveat}"
    )
    terms = desk.plane.terms() if desk.plane else {}
    plane = ", ".join(f"{style.term(name)} {value:.4g}" for name, value in terms.items()) or "none"
    tally = ", ".join(f"{kind} ({count})" for kind, count in reasons.most_common())
    head = "<tr><th>Object<th>Diagnosis<th>Verdict<th>Tags<th>Note"
    summary = f"<p>First reasons: {tally}.</p><table>{head}{''.join(rows)}</table>" if len(ids) > 1 else ""
    credit = escape(survey.info.credit or survey.name)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style><h1>{escape(title)}</h1>'
        f'<p>{escape(setting)}<p class="muted">The plane: {plane}. Data: {credit}</p>'
        f"{summary}{''.join(sections)}</html>"
    )


def _entry(entry: Entry) -> str:
    said = {"Verdict": VERDICTS.get(entry.verdict or ""), "Tags": ", ".join(entry.tags), "Note": entry.note}
    return "".join(f"<p><b>{name}:</b> {escape(text)}</p>" for name, text in said.items() if text)


def _details(case: Case, plane: go.Figure | None, colours: go.Figure | None) -> str:
    small = {
        words.PLANE: plane,
        words.PERIODOGRAM: curves.periodogram(case.evidence),
        words.folding(case): curves.folded(case.evidence),
        words.COLOURS: colours,
    }
    neighbours = ", ".join(
        f"{name} ({words.class_name(label).lower()})" for name, label in case.neighbours["label"].items()
    )
    return (
        "".join(f"<p>{escape(finding.text)}</p>" for finding in case.findings[1:])
        + f'<p class="muted">{escape(words.facts(case))} · Nearest: {escape(neighbours)}</p>'
        + f"<p>{words.links(case)}</p>"
        + _figure(curves.all_bands(case), words.CURVES, 1100, 320)
        + f'<div class="row">{"".join(_figure(f, text, 265, 220) for text, f in small.items() if f)}</div>'
    )


def _figure(figure: go.Figure, caption: str, width: int, height: int) -> str:
    return f"<figure>{svg.drawn(figure, width, height)}<figcaption>{escape(caption)}</figcaption></figure>"
