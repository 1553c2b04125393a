"""`qsoexplore spectrum`: broad-line fits and black-hole masses."""

import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import qsoexplore
from qsoexplore.cli.output import JsonOption, note, print_json, print_rows, progress_bar, say
from qsoexplore.errors import UserError
from qsoexplore.progress import silent

if TYPE_CHECKING:
    from qsoexplore.physics.spectra.results import SpectrumFit
    from qsoexplore.surveys.survey import Survey

Results = list[tuple[str | None, "SpectrumFit"]]  # each with the ID of its object, if that is known


def spectrum(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="SDSS spec-*.fits, or tables of wavelength, flux, error."),
    ],
    redshift: Annotated[float | None, typer.Option(help="In place of the file's or the survey's.")] = None,
    ebv: Annotated[
        float | None, typer.Option(help="Galactic E(B−V) in mag; by default the file's or the survey's.")
    ] = None,
    flux_unit: Annotated[
        float | None, typer.Option(help="A table's flux unit in erg/s/cm²/Å, such as 1e-17.")
    ] = None,
    virial_correction: Annotated[
        bool, typer.Option("--virial-correction", help="Scale each mass by (FWHM/FWHM₀)^β.")
    ] = False,
    virial: Annotated[
        list[str] | None,
        typer.Option(metavar="LINE=FWHM0,BETA", help="Correct with your own constants: h_beta=4550,-1.17."),
    ] = None,
    survey: Annotated[
        str | None, typer.Option(help="A survey that holds the object, for its reddening and redshift.")
    ] = None,
    object_id: Annotated[
        str | None, typer.Option("--object-id", help="Its ID there; by default matched by position.")
    ] = None,
    attach: Annotated[
        bool, typer.Option("--attach", help="Keep the results with the survey's objects.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(help="Write the fit and its components to a new HTML file.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a spectrum's broad lines, for the black hole's mass, luminosity and Eddington ratio."""
    from qsoexplore.analysis import spectra
    from qsoexplore.surveys.spectra import read_spectrum

    if survey is None and (attach or object_id):
        raise UserError("--attach and --object-id need a survey; add --survey.")
    if len(files) > 1 and (object_id or plot or redshift is not None):
        raise UserError("--object-id, --redshift and --plot take one spectrum; give one file.")
    if plot and (plot.exists() or plot.suffix.lower() != ".html" or not plot.parent.is_dir()):
        raise UserError(f"Cannot write {plot}; name a new .html file in a folder that exists.")
    options: dict[str, Any] = {"redshift": redshift, "ebv": ebv}
    options["virial_correction"] = dict(map(_constants, virial or ())) or virial_correction
    holder = None if survey is None else qsoexplore.Survey.open(survey)

    results: Results = []
    # Warnings wait, so that a mistake gets its one line alone.
    with (
        warnings.catch_warnings(record=True) as doubts,
        progress_bar() if len(files) > 1 else nullcontext(silent) as progress,
    ):
        for observed in [read_spectrum(file, flux_unit=flux_unit) for file in files]:
            match = object_id or (spectra.identify(holder, observed) if holder else None)
            results.append((match, spectra.fit_spectrum(observed, holder, match, **options)))
            progress("Fitting spectra", len(results), len(files))
    for doubt in doubts:
        note(f"Warning: {doubt.message}")
    if holder and (unmatched := [fit.rest.name for match, fit in results if not match]):
        more = f" or of {len(unmatched) - 1} more" if len(unmatched) > 1 else ""
        note(f"No object of {holder.name} lies at the position of {unmatched[0]}{more}; see --object-id.")
    if attach and holder:
        _attach(holder, results)
    if plot:
        from qsoexplore.figures.spectra import whole_fit

        whole_fit(results[0][1]).write_html(plot)

    if as_json:
        records = [
            {"object_id": match, **fit.row(), "lines": [line.record() for line in fit.lines]}
            for match, fit in results
        ]
        print_json(records if len(files) > 1 else records[0])
    else:
        for match, fit in results:
            _describe(match, fit)


def _attach(survey: "Survey", results: Results) -> None:
    """Keep the best-measured spectrum of each object. One wrong match among several spoils no other."""
    from qsoexplore.analysis import spectra

    kept = {}
    usable = [(match, fit) for match, fit in results if match and not fit.reason]
    for match, fit in sorted(usable, key=lambda pair: -pair[1].estimates["log_mass"].error):
        if len(results) > 1 and (problem := spectra.objection(survey, match, fit)):
            note(problem)
        else:
            kept[match] = fit
    if kept:
        spectra.attach(survey, kept)
    note(f"Attached {len(kept)} of {len(results)} spectra to {survey.name}.")


def _constants(text: str) -> tuple[str, tuple[float, float]]:
    line, _, numbers = text.partition("=")
    try:
        fwhm, beta = map(float, numbers.split(","))
    except ValueError:
        raise UserError(f"Cannot read --virial {text!r}; write it as h_beta=4550,-1.17.") from None
    return line.strip().lower(), (fwhm, beta)


def _describe(object_id: str | None, fit: "SpectrumFit") -> None:
    say(fit.rest.name + (f" (object {object_id})" if object_id else ""))
    say(fit.conditions())
    if rows := fit.line_rows():
        say()
        print_rows(rows[0], [row.values() for row in rows])
    say()
    for name, text in fit.figures().items():
        say(f"{name:<22}{text}")
    say(fit.verdict() + "\n")


COMMAND = ("spectrum", spectrum)
