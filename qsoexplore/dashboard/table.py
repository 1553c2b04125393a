"""A sortable table with clickable rows, which sends only the rows that have been scrolled to."""

from collections.abc import Callable, Mapping

import anywidget
import pandas as pd
import traitlets

from qsoexplore.dashboard import STATIC

PAGE = 60

Format = str | Mapping[str, str]  # a spec such as ".1%", or the name to show for each value


class Table(anywidget.AnyWidget):
    """Cells are always shown as text. `on_click` gets the row's index value as text.

    Set `selected` to highlight a row. `rows` is the whole table in the order shown.
    """

    _esm = (STATIC / "table.js").read_text(encoding="utf-8")
    name = traitlets.Unicode().tag(sync=True)
    content = traitlets.Dict().tag(sync=True)
    selected = traitlets.Unicode(None, allow_none=True).tag(sync=True)

    def __init__(self, name: str, on_click: Callable[[str], object] | None = None, empty: str = "") -> None:
        super().__init__(name=name, _dom_classes=("qx-table",))
        self.rows = pd.DataFrame()
        self._on_click, self._empty = on_click, empty
        self._formats: Mapping[str, Format] = {}
        self._sort: tuple[int, bool] | None = None
        self._shown = PAGE
        self.on_msg(self._receive)

    def show(self, table: pd.DataFrame, formats: Mapping[str, Format] | None = None) -> None:
        """Show `table`, with its index first if that is named. `formats` is by column."""
        if list(table.columns) != list(self.rows.columns):
            self._sort = None
        self.rows, self._formats, self._shown = table, formats or {}, PAGE
        self._arrange()

    def revise(self, table: pd.DataFrame) -> None:
        """Give the same rows new values. They keep their places, so that nobody loses theirs."""
        self.rows = table.loc[self.rows.index]
        self._push()

    def sort(self, column: int) -> None:
        """Sort by the column at this position on screen; again to reverse."""
        self._sort = (column, self._sort != (column, True))
        self._arrange()

    @traitlets.observe("selected")
    def _reveal(self, _change: object) -> None:
        if self._reach_selected():
            self._push()

    def _reach_selected(self) -> bool:
        """Whether more rows must be sent, so that the selected one is among them."""
        found = (self.rows.index[self._shown : 20 * PAGE] == self.selected).nonzero()[0]
        if len(found):
            self._shown += int(found[0]) + PAGE
        return bool(len(found))

    def _arrange(self) -> None:
        if self._sort:
            keys = _with_index(self.rows).iloc[:, self._sort[0]].reset_index(drop=True)
            if not pd.api.types.is_numeric_dtype(keys) and keys.astype(str).str.isdigit().all():
                keys = keys.astype(str).str.zfill(32)  # IDs that are all digits sort as numbers
            self.rows = self.rows.iloc[keys.sort_values(ascending=self._sort[1], kind="stable").index]
        self._reach_selected()
        self._push()

    def _push(self) -> None:
        page = _with_index(self.rows.iloc[: self._shown])
        formats = [self._formats.get(name, "") for name in page.columns]
        self.content = {
            "columns": [str(name) for name in page.columns],
            "numeric": [pd.api.types.is_numeric_dtype(kind) for kind in page.dtypes],
            "keys": [str(key) for key in self.rows.index[: self._shown]],
            "cells": [list(map(_cell, row, formats)) for row in page.to_numpy(dtype=object)],
            "total": len(self.rows),
            "sort": self._sort,
            "clickable": self._on_click is not None,
            "empty": self._empty,
        }

    def _receive(self, _widget: object, content: dict, _buffers: list) -> None:
        if "sort" in content:
            self.sort(content["sort"])
        elif "more" in content:
            self._shown += 2 * PAGE
            self._push()
        elif self._on_click:
            self._on_click(content["click"])


def _with_index(table: pd.DataFrame) -> pd.DataFrame:
    return table.reset_index(allow_duplicates=True) if any(table.index.names) else table


def _cell(value: object, spec: Format) -> str:
    if pd.isna(value):
        return "–"
    if not isinstance(spec, str):
        return spec.get(str(value), str(value))
    if isinstance(value, str):
        return value
    return format(value, spec or (".3g" if isinstance(value, float) else "")).replace("-", "−")
