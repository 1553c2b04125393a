import csv
import io

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from hypothesis import given
from hypothesis import strategies as st

from qsoexplore.errors import UserError
from qsoexplore.surveys import export
from qsoexplore.surveys.export import csv_bytes, restore_text, write_table
from qsoexplore.surveys.readers import read_table

IDS = ["=1+1", "007", "1001061210214137885", '<b>a,"b"&']
TABLE = pd.DataFrame(
    {"ra": [1 / 3, np.nan, -2.5, 359.9], "label": ["QSO", None, "@x", "STAR"], "kept": [True, False] * 2},
    index=pd.Index(IDS, name="object_id"),
)
TABLE.attrs = {"ratio": 0.5, "trained_on": "Süd " * 30, "simulated": True, "caveat": ""}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ending", ["csv", "parquet", "FITS", "vot"])
def test_every_format_round_trips(tmp_path, ending):
    back = read_table(write_table(TABLE, tmp_path / f"table.{ending}"))
    assert list(back["object_id"]) == IDS
    np.testing.assert_allclose(back["ra"].astype(float), TABLE["ra"], rtol=1e-15)
    assert list(back["label"].fillna("")) == ["QSO", "", "@x", "STAR"]
    assert write_table(TABLE[:0], tmp_path / f"empty.{ending}").stat().st_size


def test_units_and_settings_travel_with_the_table(tmp_path):
    fits = Table.read(write_table(TABLE, tmp_path / "table.fits"))
    assert (fits["ra"].unit, fits.meta["RATIO"]) == ("deg", 0.5)
    assert Table.read(write_table(TABLE, tmp_path / "table.vot"))["ra"].meta["ucd"] == "pos.eq.ra;meta.main"
    attrs = pd.read_parquet(write_table(TABLE, tmp_path / "table.parquet")).attrs
    assert attrs.pop("creator").startswith("qsoexplore ")
    assert attrs == TABLE.attrs


@given(st.lists(st.text("=+-@'\t\r\n 1.aω,\"", min_size=1), min_size=2))
def test_no_text_becomes_a_formula_and_all_of_it_comes_back(texts):
    table = pd.DataFrame({texts[0]: pd.Categorical(texts[1:])})
    header, *rows = csv.reader(io.StringIO(csv_bytes(table).decode(), newline=""))
    for (cell,) in [header, *rows]:
        assert not cell.lstrip().startswith(tuple("=+-@")) or set(cell[1:]) <= set("1.")
    back = restore_text(pd.DataFrame(rows, columns=header))
    assert [*back, *back.iloc[:, 0]] == texts


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = write_table(TABLE, tmp_path / "out" / "table.fits")
    before = path.read_bytes()
    with pytest.raises(UserError, match="exists"):
        write_table(TABLE[:1], path)
    with pytest.raises(UserError, match="only ASCII"):
        write_table(TABLE.assign(label="ω Cen"), path, overwrite=True)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [before]


@pytest.mark.parametrize(("name", "message"), [("table.xlsx", "end it with"), ("", "is a folder")])
def test_a_bad_destination_is_refused(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        export.check_destination(tmp_path / name)
