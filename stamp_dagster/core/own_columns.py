"""Adds the product's columns to a table that may hold a user's own."""

from typing import Any

import pandas as pd


def with_columns(table: pd.DataFrame, **columns: Any) -> pd.DataFrame:
    """Add columns of our own. A user's column with one of these names, in any letter case, keeps its values."""
    names = {str(name): str(name) for name in table}
    for name in (one for one in names if one.casefold() in columns):
        while names[name].casefold() in (*columns, *(other.casefold() for other in names if other != name)):
            names[name] += " as given"
    return table.rename(columns=names).assign(**columns)


def with_derived_columns(table: pd.DataFrame, **columns: "pd.Series[Any]") -> pd.DataFrame:
    """As ``with_columns``, but a user's column that says just the same is not kept beside ours."""
    same = [name for name, own in columns.items() if name in table and table[name].equals(own.astype("str").fillna(""))]
    return with_columns(table.drop(columns=same), **columns)
