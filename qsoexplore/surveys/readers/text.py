"""Find the separator, header and rows of a text table, and let pandas read them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from functools import partial

import pandas as pd

from qsoexplore.errors import UserError
from qsoexplore.surveys.readers import limits
from qsoexplore.surveys.readers.options import NoEpochs
from qsoexplore.surveys.readers.table import BRACKETS, ID_NAMES, Table, key

SPACE = " "  # as a separator: any run of blanks
SAMPLE_ROWS = 60
MISSING = ["", *"nan NaN NAN null NULL None NA N/A n/a #N/A - -- ... ? INDEF".split()]  # noqa: SIM905

csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.MEGABYTE))  # a cell may hold a whole curve

_NUMBER = re.compile(r"[<>]?[-+−]?[.,]?\d[\d.,]*(?:[eEdD][-+]?\d+)?")
_COMMA_NUMBER = re.compile(r"[<>]?[-+−]?(?:\d{1,3}(?:[.\s]\d{3})+|\d*),\d+(?:[eE][-+]?\d+)?")
_POINT_NUMBER = re.compile(r"[-+−]?[\d,]*\.\d+(?:[eE][-+]?\d+)?")
_GAPS = " \u00a0\u2009\u202f'’"  # between thousands
_COMMENT = re.compile(rb"(?m)^[ \t]*\"?[#%](?!N/A).*")
_HEADING = re.compile(rb"(?m)^[ \t]*\d.*\n\s*+(#.*)\n(?=(?:\s*+#.*\n)*+\s*+\d)")  # a comment between rows
_UNIT = re.compile(r"[(\[]?(?:|d|days?|s|mag|deg|arcsec|[mµun]?Jy|.*\berg\b.*|[-=:]+)[)\]]?", re.IGNORECASE)
_WITH_ERROR = re.compile(r"^(\S+?)\s*(?:±|\+/?-|\+or-)\s*(\S+)$")
_FAMILIAR = re.compile(
    r"jd|time|date|mag|flux|fnu|err|sig|band|filt|label|class|redshift|name|id$|^(t|m|dm|z|ra|dec|ujy)$"
)


def read_text(name: str, content: bytes, text_columns: Collection[str] = ()) -> Table:
    """`content` is UTF-8 with plain line ends. Columns of IDs and `text_columns` stay text."""
    lines = _opening_lines(content)
    rows = [line for line in lines if line.strip(' \t,;"') and not _is_comment(line)]
    if not rows:
        raise NoEpochs(f"{name} has no rows of data; check that it is the right file.")
    separator, width = _separator(rows)
    if any(len(_split(line, separator)) > limits.MAX_COLUMNS for line in lines if not _is_comment(line)):
        raise UserError(f"{name} has over {limits.MAX_COLUMNS:,} columns; give it one row an epoch.")
    header, units, start = _header(lines, separator, width)
    names = _unique(header + [""] * (width - len(header)))
    sample = [_split(line, separator) for line in lines[start:] if line.strip() and not _is_comment(line)]
    sample = [cells for cells in sample if len(cells) == len(names)]
    if header and len(header) < width and any(any(cells[len(header) :]) for cells in sample):
        raise UserError(
            f"The header of {name} has {len(header)} names, but its rows have {width} values; mend it."
        )

    opening = "".join(f"{line}\n" for line in lines[:start]).encode()
    # Blank lines in place of the opening keep the line numbers.
    body, comments = _without_comments(b"\n" * start + memoryview(content)[len(opening) :])
    among_rows = set(map(_uncomment, comments))
    comments[:0] = filter(_is_comment, lines[:start])
    hidden = [line for line in map(_uncomment, comments) if sample and _alike(line, sample[0], separator)]
    remarks = among_rows - set(hidden)
    divided = bool(remarks) and any(
        _uncomment(line.decode()) in remarks for line in _HEADING.findall(content)
    )
    body = b"\n".join([body, *map(str.encode, hidden)])
    wanted = {*ID_NAMES.split(), *map(key, text_columns)}
    text = [
        column
        for n, column in enumerate(names)
        if key(column) in wanted or any(re.fullmatch(r"0\d+|\d{16,}", cells[n]) for cells in sample)
    ]
    cells = [cell for row in sample for cell in row]
    commas, points = (
        sum(bool(kind.fullmatch(cell)) for cell in cells) for kind in (_COMMA_NUMBER, _POINT_NUMBER)
    )
    comma = commas > points

    frame = _parse(name, body, separator, names, text, comma)
    if header and not pd.api.types.is_numeric_dtype(frame[names[0]]):
        frame = _without_headers(name, frame, header)
    frame = frame.dropna(how="all").reset_index(drop=True)
    for column in frame.columns.difference(text):
        if pd.api.types.is_numeric_dtype(frame[column]):
            continue
        if frame[column].head(SAMPLE_ROWS).astype(str).str.match(_WITH_ERROR).mean() > 0.5:
            pairs = frame[column].str.extract(_WITH_ERROR)
            frame[column], frame[f"e_{column}"] = pairs[0].fillna(frame[column]), _respell(pairs[1], comma)
        frame[column] = _respell(frame[column], comma)
    blank = [column for column in names if re.fullmatch(r"col\d+", column) and frame[column].isna().all()]
    return Table(
        name,
        frame.drop(columns=blank),
        units=dict(zip(names, units, strict=False)),
        comments="\n".join(lines[:start]),
        named=bool(header),
        commented_out=len(hidden),
        divided=divided,
        opening=opening,
    )


def _without_headers(name: str, frame: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Files joined end to end repeat their header."""
    again = frame.iloc[:, 0] == header[0]
    for row in frame[again].drop_duplicates().fillna("").to_numpy():
        if any(key(cell) != key(column) for cell, column in zip(row, header, strict=False)):
            raise UserError(f"{name} has a second header with other columns; save each table as a file.")
    return frame[~again]


def count_rows(body: bytes) -> int:
    """The lines that are neither blank nor comments."""
    return len(re.findall(rb"(?m)^[ \t]*\S", _without_comments(body)[0]))


def _without_comments(body: bytes) -> tuple[bytes, list[str]]:
    """The text with its comment lines emptied, and those lines. A line inside a quoted cell is no comment."""
    comments: list[str] = []

    def take(match: re.Match[bytes]) -> bytes:
        comments.extend([] if match["cell"] else [match[0].decode()])
        return match["cell"] or b""

    if b"#" in body or b"%" in body:
        body = re.sub(_COMMENT.pattern + rb'|(?P<cell>[,;\t]"[^"]*+(?:""[^"]*+)*+")', take, body)
    return body, comments


def _opening_lines(content: bytes) -> list[str]:
    lines, rows = [], 0
    for line in io.TextIOWrapper(io.BytesIO(content), "utf-8").read(2 * limits.MEGABYTE).split("\n"):
        lines.append(line)
        rows += bool(line.strip()) and not _is_comment(line)
        if rows == SAMPLE_ROWS:
            break
    return lines


def _is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line.encode()))


def _uncomment(line: str) -> str:
    return line.lstrip().lstrip("#%")


def _split(line: str, separator: str) -> list[str]:
    if separator == SPACE:
        line = line.partition("#")[0].replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _separator(rows: list[str]) -> tuple[str, int]:
    """The first separator that cuts most rows into the same number of cells, and that number."""
    words = [_split(row, SPACE) for row in rows]
    aligned = len({len(row) for row in words}) == 1 and len(words[0]) > 1
    for separator in ("\t", ";", "|", ",", SPACE):
        cells = [_split(row, separator) for row in rows]
        width = Counter(len(row) for row in reversed(cells)).most_common(1)[0][0]
        if separator == "\t" and aligned and (width != len(words[0]) or not all(cells[0][1:])):
            continue  # tabs and spaces mixed to line the columns up
        if separator == "," and len(words[-1]) > 1:
            with_commas = [word for row in words[-5:] for word in row if "," in word]
            if len(with_commas) > len(words[-5:]) and all(map(_COMMA_NUMBER.fullmatch, with_commas)):
                continue  # decimal commas between spaces
        if width > 1 and separator in ";|" and (first := list(map(len, cells)).index(width)):
            above, row = (_split(line, ",") for line in rows[first - 1 : first + 1])
            if len(above) == len(row) > 1 and sum(bool(_FAMILIAR.search(key(name))) for name in above):
                continue  # it is only punctuation in the cells of a comma-separated file
        if width > 1:
            return separator, width
    return ",", 1


def _names(line: str, separator: str) -> list[str]:
    line = _uncomment(line)
    if separator != SPACE:
        return _split(line, separator)
    # A unit in brackets belongs to the name before it. ZTF puts commas in the header only.
    line = re.sub(r"(?i)(?<=jd)\s*[-−]\s*(?=\d)", "-", line)
    found = re.findall(r'"[^"]*"|[^\s,(\[]+(?:\s*[(\[][^()\[\]]*[)\]])?', line)
    return [name.strip('"') for name in found]


def _header(lines: list[str], separator: str, width: int) -> tuple[list[str], list[str], int]:
    """The columns' names and units, if given, and the index of the first line of data."""
    candidates, first_row = [], len(lines)
    for index, line in enumerate(lines):
        names, comment = _names(line, separator), _is_comment(line)
        if any(map(_NUMBER.fullmatch, names)):
            cells = _split(line, separator)
            if not comment and len(cells) == width and sum(map(bool, cells)) > 1 - (width < 3):
                first_row = index
                break
        elif any(names) and (len(names) == width or separator != SPACE):
            familiar = sum(bool(_FAMILIAR.search(key(name))) for name in names)
            filled = len(names) == width and sum(map(bool, names)) > width / 2
            if familiar >= 2 or (filled and not comment):
                candidates.append((not comment and filled and familiar > 0, familiar, -index, names))
    if not candidates:
        return [], [], first_row
    *_, position, names = max(candidates)
    start = 1 - position
    units: list[str] = []
    if any(re.fullmatch(r"[-\s;|,]*---[-\s;|,]*", line) for line in lines[start + 1 : start + 2]):
        cells = _split(lines[start], separator)  # VizieR underlines its row of units
        if first_row > start and len(cells) == len(names):
            return names, [cell.strip("()[]") for cell in cells], start + 2
    for index in range(start, min(first_row, start + 3)):
        cells = _split(lines[index], separator)
        if _is_comment(lines[index]) or not all(_UNIT.fullmatch(c) or BRACKETS.fullmatch(c) for c in cells):
            break
        start, units = index + 1, units or [cell.strip("()[]-=:") for cell in cells]
    return names, units, start


def _unique(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    unique = []
    for position, name in enumerate(names, 1):
        seen[name] += 1
        unique.append(f"col{position}" if not name else name if seen[name] == 1 else f"{name}.{seen[name]}")
    return unique


def _alike(line: str, row: list[str], separator: str) -> bool:
    """Whether a comment is a row of data that someone struck out."""
    pattern = [bool(_NUMBER.fullmatch(cell)) for cell in row]
    return sum(pattern) > 1 and pattern == [bool(_NUMBER.fullmatch(c)) for c in _split(line, separator)]


def _parse(
    name: str, body: bytes, separator: str, names: list[str], text: list[str], comma: bool
) -> pd.DataFrame:
    spaced = separator == SPACE
    parse = partial(
        pd.read_csv,
        sep=r"\s+" if spaced else separator,
        comment="#" if spaced else None,
        names=names,
        decimal="," if comma else ".",
        keep_default_na=False,
        na_values={column: [""] if column in text else MISSING for column in names},
        skipinitialspace=True,
    )
    frame = parse(io.BytesIO(body), dtype=dict.fromkeys(text, str))
    # pandas reads a long file in pieces, so a column can come out as part numbers and part text.
    if mixed := [column for column in frame if frame[column].dtype == object]:
        frame = parse(io.BytesIO(body), dtype=dict.fromkeys([*text, *mixed], str))
    # A short row between spaces would shift its cells into the wrong columns, and pandas takes the
    # surplus of a long first row for an index.
    if (spaced and frame[names[-1]].isna().any()) or not isinstance(frame.index, pd.RangeIndex):
        for number, line in enumerate(io.BytesIO(body), 1):
            count = len(_split(line.decode().rstrip("\n"), separator))
            if count > len(names) or (spaced and 0 < count < len(names)):
                # JAVELIN puts each of a file's curves under its number of rows.
                remedy = "if another curve starts there, split the file" if line.strip().isdigit() else None
                raise UserError(
                    f"Line {number} of {name} has {count} value{'s' * (count > 1)}, not {len(names)}; "
                    f"{remedy or 'mend or remove it'}."
                )
    return frame


def _respell(cells: pd.Series, comma: bool) -> pd.Series:
    """Rewrite numbers as Python spells them, and give a column of nothing else as numbers."""
    codes, values = pd.factorize(cells)
    text = pd.Series(values).astype(str).str.strip()
    # '1,234' follows the rest of the file, but '1,23' and '1234,567' can only have a decimal comma.
    comma = text.str.contains("," if comma else r",\d\d?(?:\D|$)|,\d{4}|\d{4},\d").any()
    group, point = (f"[.{_GAPS}]", ",") if comma else (f"[,{_GAPS}]", r"\.")
    number = rf"[<>]?\s*[-+−]?(?:\d{{1,3}}(?:{group}\d{{3}})+|\d*)(?:{point}\d*)?(?:[eEdD][-+]?\d+)?"
    is_number = text.str.fullmatch(number) & text.str.match(r"[^eEdD]*\d")
    plain = text[is_number]
    for old, new in ((group, ""), ("−", "-"), (",", "."), ("[dD]", "e")):
        plain = plain.str.replace(old, new, regex=True)
    text = text.mask(is_number, plain).mask(text.isin(MISSING))
    with suppress(ValueError):
        text = pd.to_numeric(text)
    return text.reindex(codes).set_axis(cells.index)
