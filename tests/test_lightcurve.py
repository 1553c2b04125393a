import dataclasses

import numpy as np
import pytest
from astropy import units
from astropy.table import MaskedColumn
from astropy.time import Time
from hypothesis import given
from hypothesis import strategies as st

import qsoexplore as qx


def test_times_are_sorted_with_their_magnitudes():
    curve = qx.LightCurve([3, 1, 2], [19.3, 19.1, 19.2], [0.3, 0.1, 0.2])
    assert np.array([curve.time, curve.mag, curve.err]).tolist() == [
        [1, 2, 3],
        [19.1, 19.2, 19.3],
        [0.1, 0.2, 0.3],
    ]


def test_invalid_epochs_are_dropped_and_counted():
    mag = np.ma.array([19, -99.99, 19, 19, 19, 99.99, 19, 19], mask=[0] * 7 + [1])
    curve = qx.LightCurve([0, 1, np.nan, 3, 4, 5, 6, 7], mag, [0.1, 0.1, 0.1, 0, np.inf, 0.1, 0.1, 0.1])
    assert (curve.time.tolist(), curve.dropped) == ([0, 6], 6)


def test_a_curve_is_frozen_and_leaves_its_input_alone():
    time = np.array([2.0, 1.0])
    curve = qx.LightCurve(time, [19, 19], [0.1, 0.1])
    with pytest.raises(ValueError, match="read-only"):
        curve.mag[0] = 0
    with pytest.raises(dataclasses.FrozenInstanceError):
        curve.band = "g"
    assert time.flags.writeable and time.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (([1, 2], [19], [0.1]), "same length"),
        ((["a"], [19], [0.1]), "time must hold numbers"),
        (([[1]], [[19]], [[0.1]]), "shape"),
        ((np.array(["2020-01-01"], "datetime64[D]"), [19], [0.1]), "dates"),
        (([1, 2], [5000, 5100], [10, 10]), "not a flux"),
        (([1, 2], [3, 4] * units.mJy, [0.1, 0.1]), "mag is in mJy"),
    ],
)
def test_bad_columns_are_refused_with_the_cause(columns, cause):
    with pytest.raises(qx.UserError, match=cause):
        qx.LightCurve(*columns)


@given(st.lists(st.tuples(st.floats(), st.floats(), st.floats())))
def test_every_row_is_kept_valid_or_counted(rows):
    curve = qx.LightCurve(*np.array([(0, 19, 0.1), *rows]).T)
    assert len(curve) + curve.dropped == len(rows) + 1
    assert np.isfinite([curve.time, curve.mag, curve.err]).all() and (curve.err > 0).all()
    assert (curve.time[1:] >= curve.time[:-1]).all()


def test_astropy_times_and_units_are_converted():
    curve = qx.LightCurve([24, 48] * units.h, [19, 20] * units.ABmag, [20, 30] * units.mmag)
    np.testing.assert_allclose([curve.time, curve.mag, curve.err], [[1, 2], [19, 20], [0.02, 0.03]])
    mag = MaskedColumn([19, 20], mask=[False, True], unit="mag")
    curve = qx.LightCurve(Time(["2020-01-01", "2020-01-02"]), mag, MaskedColumn([0.1, 0.1]))
    assert (curve.time.tolist(), curve.dropped) == ([58849], 1)
