"""The part of a volume's tables that anyone may see. Each table's schema says which of its columns that is."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import IDS, Tables, every_draw
from stamp_dagster.core.words import unused_prefix
from stamp_dagster.pipeline import graph


def public_tables(study: Study, tables: Tables) -> dict[str, pd.DataFrame]:
    """The published ones, with held-out rows last, blanked and renamed. ``tables`` must hold ``draws``."""
    listed = every_draw(tables)
    public = listed[~listed["held_out"]]
    shown = {}
    hidden = {}
    for name, step in graph().items():
        if not (step.published and name in tables):
            continue
        table = step.schema.for_anyone(tables[name][list(step.schema.published_columns())], study)
        is_public = table["draw_id"].isin(public["draw_id"]) if "draw_id" in table else pd.Series(True, table.index)
        shown[name] = table[is_public].reset_index(drop=True)
        if not is_public.all():
            hidden[name] = step.schema.for_held_out(table[~is_public], study)
    if not hidden:
        return shown
    opaque = _opaque_ids(hidden, [*public["draw_id"], *public["item_id"]])
    for name, rows in hidden.items():
        rows = rows.assign(**{column: rows["draw_id"].map(opaque[column]) for column in IDS if column in rows})
        # Its place in the file would say which draw a row is.
        rows = rows.sort_values(list(rows.columns)).astype(shown[name].dtypes.to_dict())
        shown[name] = pd.concat([shown[name], rows], ignore_index=True)
    return shown


def _opaque_ids(hidden: Mapping[str, pd.DataFrame], taken: Iterable[str]) -> pd.DataFrame:
    """New ids by old draw id, numbered by what is published of each draw and so by nothing that is not.

    Draws that tie have the same public rows, so it makes no difference which comes first.
    """
    draws = every_draw(hidden).set_index("draw_id")
    content = np.zeros(len(draws), dtype=np.uint64)
    for name, rows in hidden.items():
        said = rows.drop(columns=list(IDS), errors="ignore").assign(table=name)
        hashes = pd.util.hash_pandas_object(said, index=False).to_numpy()
        np.add.at(content, draws.index.get_indexer(pd.Index(rows["draw_id"])), hashes)
    items = pd.factorize(draws["item_id"])[0]
    by_item = np.zeros(items.max() + 1, dtype=np.uint64)
    np.add.at(by_item, items, pd.util.hash_array(content))
    order = np.lexsort((content, items, by_item[items]))
    prefix = unused_prefix("held-out-", taken)
    width = len(str(len(order)))
    return pd.DataFrame(
        {
            "draw_id": [f"{prefix}{number:0{width}}" for number in range(1, len(order) + 1)],
            "item_id": [f"{prefix}item-{number + 1:0{width}}" for number in pd.factorize(items[order])[0]],
        },
        index=draws.index[order],
    )
