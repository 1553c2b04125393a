import pandas as pd
import pytest

from qsoexplore.analysis.lookup import find
from qsoexplore.errors import UserError

OBJECTS = pd.DataFrame(
    {"ra": [1.58125, 359.9999, None], "dec": [20.20278, -0.5, None]}, ["Mrk335", "007", "1 2"]
)


@pytest.mark.parametrize(
    ("text", "found", "separation"),
    [
        (" 007 ", "007", None),
        ("mrk335", "Mrk335", None),
        ("1 2", "1 2", None),
        ("0.0001, −0.5", "007", 0.72),
        ("00:06:19.5 +20:12:10", "Mrk335", 0.0),
        ("23 59 59.976 -00 30 02", "007", 2.0),
    ],
)
def test_an_object_is_found_by_id_or_position(text, found, separation):
    assert find(OBJECTS, text) == (found, pytest.approx(separation, abs=0.02))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("7", "no object '7'"),
        ("10 95", "no object"),
        ("nan nan", "no object"),
        ("a b c", "no object"),
        ("0 0", "30.0′"),
    ],
)
def test_anything_else_gets_a_message(text, message):
    with pytest.raises(UserError, match=message):
        find(OBJECTS, text)
