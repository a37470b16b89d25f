"""The draws that each figure counted, as lists that a page can show."""

import html
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from stamp_dagster.core.selection import Selection
from stamp_dagster.core.tables import every_draw
from stamp_dagster.report.study_report import PublicTables
from stamp_dagster.report.text import excerpt

MOST_CHARS = 1_000
ROWS_TO_A_TEXT = 20
"""A page has room for one draw's text for each so many rows."""
_TEXTS = {"question": "Question", "answer": "Answer", "answer_b": "Answer B"}


@dataclass(eq=False)
class DrawList:
    """The draws that some figures counted, with what those were computed from."""

    selection: Selection
    size: int
    items: "pd.Series[str]"
    """Of the whole volume, by draw id."""
    figure_ids: list[str] = field(default_factory=list)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every cell is text. Columns that say nothing are left out."""
        counted = self.selection.counted
        ids = self.selection.draw_ids[counted]
        columns: dict[str, Any] = {"Draw": ids}
        for name, column in self.selection.columns.items():
            codes, values = pd.factorize(np.asarray(column)[counted])
            cells = np.array([*map(_as_text, values.tolist()), ""], dtype=object)[codes]  # A null's code is -1.
            if not (cells == ("1" if name == "weight" else "")).all():
                columns[_header(name)] = cells
        columns["Item"] = self.items.reindex(ids)
        return pd.DataFrame({header: np.asarray(one) for header, one in columns.items()}).sort_values("Draw")

    def rows(self) -> Iterator[tuple[str, Markup]]:
        """Each draw's id, and its other cells. A template is slow over so many."""
        for draw, *cells in self.frame.to_numpy().tolist():
            yield draw, Markup("".join(f"<td>{html.escape(cell)}</td>" for cell in cells))


class DrawText(NamedTuple):
    number: int
    parts: dict[str, str]


class CountedDraws:
    """``selections`` must have been made from ``tables``, so that no held-out draw's id is in them."""

    def __init__(self, selections: Mapping[str, Selection], tables: PublicTables) -> None:
        self._tables = tables
        self.by_figure: dict[str, DrawList] = {}
        shared: dict[object, DrawList] = {}
        for figure_id, selection in selections.items():
            # Figures that count the same draws hold the very same arrays, so their contents need not be compared.
            arrays = (id(selection.draw_ids), *((name, id(one)) for name, one in selection.columns.items()))
            counted = selection.counted
            if counted.any():
                key = (arrays, np.packbits(counted).tobytes())
                self.by_figure[figure_id] = shared.setdefault(key, DrawList(selection, int(counted.sum()), self._items))
                shared[key].figure_ids.append(figure_id)

    @cached_property
    def _items(self) -> "pd.Series[str]":
        return every_draw(self._tables).set_index("draw_id")["item_id"]

    def that_fit(self, figure_ids: list[str], most_rows: int) -> dict[DrawList, int]:
        """The lists of these figures, numbered, first come first served. None is cut, or takes over a quarter."""
        fitting: dict[DrawList, int] = {}
        room = most_rows
        for one in dict.fromkeys(filter(None, map(self.by_figure.get, figure_ids))):
            if one.size <= min(room, most_rows // 4):
                fitting[one] = len(fitting) + 1
                room -= one.size
        return fitting

    def texts(self, lists: Mapping[DrawList, int], most_rows: int) -> dict[str, DrawText]:
        """Of the first public draws in these lists that have any, by id."""
        ids = dict.fromkeys(draw for one in lists for draw in one.frame["Draw"].tolist())
        found = islice(self._texts_of(list(ids)), most_rows // ROWS_TO_A_TEXT) if ids else ()
        return {draw: DrawText(number, parts) for number, (draw, parts) in enumerate(found, 1)}

    def _texts_of(self, ids: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
        draws = self._tables["draws"]
        public = draws[~draws["held_out"]].set_index("draw_id")[list(_TEXTS)].reindex(ids).fillna("")
        for draw, *texts in public.itertuples():
            if parts := {
                title: excerpt(text, MOST_CHARS) for title, text in zip(_TEXTS.values(), texts, strict=True) if text
            }:
                yield draw, parts


def _header(name: str) -> str:
    """An attack's variant keeps the name that the plan gave it."""
    return name if "/" in name else name.replace("_", " ").capitalize().replace("Probability", "Chance of FAIL")


def _as_text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:z.6g}" if isinstance(value, float) else str(value)
