"""Turn the published Stripe 82 files into a catalogue and photometry."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.lightcurve import valid_epochs
from qsoexplore.progress import Progress
from qsoexplore.surveys.readers.archives import members
from qsoexplore.surveys.readers.files import unpack

Files = Mapping[str, Path]
Tables = tuple[pd.DataFrame, Iterator[pd.DataFrame]]

EXTINCTION = pd.Series({"u": 5.155, "g": 3.793, "r": 2.751, "i": 2.086, "z": 1.479})  # per unit E(B−V)
BANDS = list(EXTINCTION.index)
FIRST_MJD = 50_000  # before the survey began; a few rows have lost the date and kept only its fraction
ERROR_SENTINEL = 90  # unknown errors are written as 99 or more
CURVES_A_BATCH = 2000

_WIDE = [f"{column}_{band}" for band in BANDS for column in ("mjd", "mag", "err")]
_LABEL_LISTS = {"ID_spec_QSO": "QSO", "ID_spec_star": "STAR", "ID_spec_galaxy": "GALAXY"}


def sample(files: Files, progress: Progress) -> Tables:
    """MacLeod's quasars and Sesar's RR Lyrae."""
    quasars, stars = _quasars(files["DB_QSO_S82.dat.gz"]), _rr_lyrae(files)
    batches = [
        *_curves(files["table1.tar.gz"], r"(\d+)\.dat", ["ra", "dec", *_WIDE], stars.index, progress),
        *_curves(files["QSO_S82.tar.gz"], r"(\d+)", [*_WIDE, "ra", "dec"], quasars.index, progress),
    ]
    photometry = [_valid(_one_band(batch, band)) for batch in batches for band in BANDS]
    objects = pd.concat([quasars.assign(label="QSO"), stars.assign(label="STAR")])
    objects["in_paper"] = objects.index.isin(_catalogue(files["ID_spec_QSO"], []).index)
    return objects.join(_colours(objects, photometry)), iter(photometry)


def whole(files: Files, progress: Progress) -> Tables:
    """Ivezić's catalogue. The photometry is streamed, and a curve with no catalogue row is kept."""
    columns = "ra dec P mag ug gr ri iz gN amplitude_g rN amplitude_r iN amplitude_i redshift abs_mag_i"
    catalogue = _catalogue(files["stripe82candidateVar_v1.1.dat.gz"], columns.split())
    catalogue = catalogue.drop(columns=["P", "gN", "rN", "iN"]).assign(ra=catalogue["ra"] % 360)
    archive, pattern = files["AllLCs.tar.gz"], r"LC_(\d+)\.dat"
    ids = [object_id for object_id, _ in _named(archive, pattern, progress)]
    objects = catalogue.mask(catalogue == -9.9).reindex(catalogue.index.union(ids, sort=False))

    objects["label"] = pd.Series(dtype=object)
    for name, label in _LABEL_LISTS.items():
        objects.loc[objects.index.isin(_catalogue(files[name], []).index), "label"] = label
    objects["in_paper"] = objects["label"].notna()

    # DR14 has reclassified a few of MacLeod's quasars, and the later class wins.
    quasars = _quasars(files["DB_QSO_S82.dat.gz"]).assign(label="QSO")
    others = objects["label"].isin(["STAR", "GALAXY"])
    objects = quasars.reindex(objects.index[~others]).combine_first(objects).reindex(objects.index)
    objects.loc[others, ["redshift", "abs_mag_i"]] = np.nan
    batches = _curves(archive, pattern, ["mjd", "band", "mag", "err"], catalogue.index, progress)
    return objects.rename_axis("object_id"), map(_valid, batches)


def _catalogue(path: Path, columns: list[str], text: tuple[str, ...] = ()) -> pd.DataFrame:
    """A whitespace table of IDs and then `columns`, gzipped or not."""
    content = unpack(path.name, path.read_bytes())
    table = _parse(re.sub(rb"(?m)^\s*ID\s.*", b"", content), columns, path.name, text)
    if table.empty or table.isna().any(axis=None) or not table["object_id"].str.isdigit().all():
        raise UserError(f"{path.name} is incomplete or is not the published table; get it again.")
    return table.drop_duplicates("object_id").set_index("object_id")


def _parse(content: bytes, columns: list[str], name: str, text: tuple[str, ...] = ()) -> pd.DataFrame:
    types = {"object_id": str} | {column: str if column in text else float for column in columns}
    try:
        table = pd.read_csv(io.BytesIO(content), sep=r"\s+", comment="#", names=list(types), dtype=types)
        if not isinstance(table.index, pd.RangeIndex):
            raise ValueError("too many columns")
    except ValueError as error:
        raise UserError(f"{name} is not in the published layout ({error}); get it again.") from error
    return table


def _quasars(path: Path) -> pd.DataFrame:
    columns = "ra dec dr5 abs_mag_i corrected redshift log_mass log_lbol u g r i z extinction_u"
    table = _catalogue(path, columns.split())
    properties = table[["redshift", "log_mass", "log_lbol", "abs_mag_i", "extinction_u"]]
    return table[["ra", "dec"]].assign(ra=table["ra"] % 360).join(properties.mask(properties.isin([0, -1])))


def _rr_lyrae(files: Files) -> pd.DataFrame:
    templates = [band + part for band in BANDS for part in "A0ET"]
    periods = _catalogue(files["table2.dat.gz"], ["type", "period", *templates], text=("type",))
    columns = "ra dec rExt d rGC uF gF rF iF zF VF ugmin ugminErr grmin grminErr"
    places = _catalogue(files["table3.dat.gz"], columns.split())
    return places[["ra", "dec"]].assign(
        type="RR" + periods["type"],
        period=periods["period"],
        extinction_u=places["rExt"] * EXTINCTION["u"] / EXTINCTION["r"],
    )


def _named(archive: Path, pattern: str, progress: Progress) -> Iterator[tuple[str, bytes]]:
    """The ID and content of each member whose base name fits `pattern`."""
    seen = set()
    for name, content in members(archive, progress):
        if (match := re.fullmatch(pattern, name.rpartition("/")[2])) and match[1] not in seen:
            seen.add(match[1])
            yield match[1], content
    if not seen:
        raise UserError(f"{archive.name} holds none of the published light curves; get it again.")


def _curves(
    archive: Path, pattern: str, columns: list[str], expected: pd.Index, progress: Progress
) -> Iterator[pd.DataFrame]:
    """The archive's rows with their IDs. One parse for thousands of files is what makes this quick."""
    named, found = _named(archive, pattern, progress), set[str]()
    while batch := list(islice(named, CURVES_A_BATCH)):
        found.update(object_id for object_id, _ in batch)
        lines = ((b"\n" + content).replace(b"\n", f"\n{key} ".encode()) for key, content in batch)
        yield _parse(b"".join(lines), columns, archive.name, text=("band",))
    missing = expected.difference(list(found))
    if len(missing) > len(expected) // 100:
        raise UserError(
            f"{archive.name} lacks the curves of {len(missing):,} of the catalogue's {len(expected):,} "
            f"objects, such as {missing[0]}; get it again."
        )


def _one_band(wide: pd.DataFrame, band: str) -> pd.DataFrame:
    columns = {column: wide[f"{column}_{band}"] for column in ("mjd", "mag", "err")}
    return wide[["object_id"]].assign(band=band, **columns)


def _valid(rows: pd.DataFrame) -> pd.DataFrame:
    mjd, mag, err = (rows[column].to_numpy() for column in ("mjd", "mag", "err"))
    return rows[valid_epochs(mjd, mag, err) & (mjd > FIRST_MJD) & (err < ERROR_SENTINEL)]


def _colours(objects: pd.DataFrame, photometry: list[pd.DataFrame]) -> pd.DataFrame:
    """Median r and colours less Galactic extinction, as Ivezić's catalogue defines them.

    Both classes are measured alike, so that the way of measuring cannot give the label away.
    An object without an extinction borrows its nearest neighbour's.
    """
    from scipy.spatial import KDTree

    medians = pd.concat(rows.groupby(["object_id", "band"])["mag"].median() for rows in photometry)
    known = objects.dropna(subset="extinction_u")
    _, nearest = KDTree(known[["ra", "dec"]]).query(objects[["ra", "dec"]])
    dimming = np.outer(known["extinction_u"].to_numpy()[nearest], EXTINCTION / EXTINCTION["u"])
    mags = medians.unstack().reindex(index=objects.index, columns=BANDS) - dimming
    colours = {blue + red: mags[blue] - mags[red] for blue, red in pairwise(BANDS)}
    return pd.DataFrame({"mag": mags["r"], **colours}).round(3)
