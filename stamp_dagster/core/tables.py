"""What every table's schema shares, and which of its columns anyone may see."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import dropwhile
from typing import Any, TypeVar

import pandas as pd
import pandera.pandas as pa
from pandera.typing import Series
from typing_extensions import TypeAliasType

from stamp_dagster.core.own_columns import with_columns
from stamp_dagster.core.study import Study

IDS = ("draw_id", "item_id")
DRAW_LISTS = ("answers", "draws")
"""The tables that say which item a draw is of, and whether it is held out. Only the first has a bank's typed probes,
and its questions that got no answer."""
_SHOWN = "shown"
_ALWAYS = "always"
_IF_PUBLIC = "if public"
_DEFAULT = "default"


def shown(**options: Any) -> Any:
    """A column that figures need. It is published for every draw, held-out ones too.

    Give a ``default`` to one that an earlier release's tables lack.
    """
    return _field(_ALWAYS, **options)


def shown_if_public(**options: Any) -> Any:
    """A column that is published for public draws, and is blank for held-out ones."""
    return _field(_IF_PUBLIC, **options)


def _field(mark: str, **options: Any) -> Any:
    default = {_DEFAULT: options.pop(_DEFAULT)} if _DEFAULT in options else {}
    return pa.Field(metadata={_SHOWN: mark, **default}, **options)


class Schema(pa.DataFrameModel):
    """A column is private unless it is declared with ``shown`` or ``shown_if_public``, so a new one can't leak."""

    class Config:
        # DuckDB gives an empty or all-null column back with another dtype.
        coerce = True

    @classmethod
    def columns(cls) -> list[str]:
        return list(cls.to_schema().columns)

    @classmethod
    def no_rows(cls) -> pd.DataFrame:
        return _no_rows(cls).copy(deep=False)

    @classmethod
    def brought_up_to_date(cls, table: pd.DataFrame) -> pd.DataFrame:
        """A stored table, with the columns that were added since its release.

        They are declared in the order in which they came. So after one that it lacks, any that it has is the user's.
        """
        lacking = dict(dropwhile(lambda column: column[0] in table, _defaults(cls).items()))
        return with_columns(table, **lacking) if lacking else table

    @classmethod
    def held_out_columns(cls) -> list[str]:
        """Those that a held-out draw keeps."""
        return _marked(cls, _ALWAYS)

    @classmethod
    def published_columns(cls) -> dict[str, str | bool | None]:
        """Each with what it holds where there is nothing to say."""
        columns = cls.to_schema().columns
        names = _marked(cls, _ALWAYS) + _marked(cls, _IF_PUBLIC)
        return {name: _defaults(cls).get(name, None if columns[name].nullable else "") for name in names}

    @classmethod
    def published_schema(cls) -> pa.DataFrameSchema:
        return cls.to_schema().select_columns(list(cls.published_columns()))

    @classmethod
    def for_anyone(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        """These rows, less any private words that their published columns can hold."""
        return rows

    @classmethod
    def for_held_out(cls, rows: pd.DataFrame, study: Study) -> pd.DataFrame:
        """These rows, as they may be shown if their draws are held out."""
        kept = cls.held_out_columns()
        return rows.assign(**{name: blank for name, blank in cls.published_columns().items() if name not in kept})

    @classmethod
    def holds_calls(cls) -> bool:
        """Whether each row is a call, with its ``cost_usd``, and in ``stopped`` why it is still owed."""
        return False

    @classmethod
    def as_attempts(cls, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows of a table that holds calls, with the columns of ``core/attempts.py``."""
        return rows

    @classmethod
    def is_made_from(cls, column: str, parent: "type[Schema]", source: str) -> bool:
        """For column lineage. An id is copied, and all else is made from the text of the draws."""
        return source == column if column in (*IDS, "criterion_id", "judge") else source in parent.text_columns()

    @classmethod
    def text_columns(cls) -> tuple[str, ...]:
        """Those that decide what a judge is shown."""
        return ()


Schema_co = TypeVar("Schema_co", bound=Schema, covariant=True)
Rows = TypeAliasType("Rows", pd.DataFrame, type_params=(Schema_co,))
"""``Rows[Draws]`` is a DataFrame that fits ``Draws``."""
Tables = Mapping[str, pd.DataFrame]
"""A volume's tables, by the names of their steps."""


def every_draw(tables: Tables) -> pd.DataFrame:
    """The ids of each draw that these tables list, and whether it is held out."""
    lists = [tables[name][[*IDS, "held_out"]] for name in DRAW_LISTS if name in tables and len(tables[name])]
    return pd.concat(lists, ignore_index=True).drop_duplicates("draw_id") if lists else tables["draws"]


def records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Rows of plain Python values, with None for every kind of null."""
    names = list(map(str, table))
    cells = table.astype(object).where(table.notna(), None)
    return (dict(zip(names, row, strict=True)) for row in cells.to_numpy().tolist())


@cache
def _no_rows(schema: type[Schema]) -> pd.DataFrame:
    dtypes = {name: column.dtype.type for name, column in schema.to_schema().columns.items()}
    return pd.DataFrame(columns=list(dtypes)).astype(dtypes)


@cache
def _defaults(schema: type[Schema]) -> dict[str, Any]:
    notes = {name: column.metadata or {} for name, column in schema.to_schema().columns.items()}
    return {name: note[_DEFAULT] for name, note in notes.items() if _DEFAULT in note}


def _marked(schema: type[Schema], mark: str) -> list[str]:
    return [name for name, column in schema.to_schema().columns.items() if (column.metadata or {}).get(_SHOWN) == mark]


class FigureTable(Schema):
    """One row per figure."""

    figure_id: Series[str] = pa.Field(unique=True)
    value: Series[float] = pa.Field(nullable=True, description="1 or 0 for a test; null for a word")
    low: Series[float] = pa.Field(nullable=True)
    high: Series[float] = pa.Field(nullable=True)
    n: Series[pd.Int64Dtype] = pa.Field(ge=0, nullable=True)
    note: Series[str] = pa.Field(nullable=True)
    entry: Series[str] = pa.Field(description="The whole figure, as figures.json holds it")
    subject: Series[str] | None = pa.Field(nullable=True, description="Its judges, labellers and tables, as JSON")

    @pa.dataframe_check
    @classmethod
    def intervals_run_upwards(cls, table: pd.DataFrame) -> "pd.Series[bool]":
        return ~(table["low"] > table["high"])

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return source == "entry" if parent is FigureTable else source in parent.held_out_columns()
