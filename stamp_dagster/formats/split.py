"""Finds the side of each item: by a hash of its id, or by a column of the draws."""

import pandas as pd

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.split import DEV, TEST, Split
from stamp_dagster.core.words import find_name, fold
from stamp_dagster.stats.sampling import seeded_share


def find_test_items(split: Split, seed: int, draws: pd.DataFrame, where: str, problems: Problems) -> frozenset[str]:
    items = set(draws["item_id"].dropna())
    if split.dev:
        test = items - seeded_share(items, split.dev, seed, "split")
    else:
        test = _by_column(split.column, draws, where, problems)
    if not problems.found and len(test) in (0, len(items)):
        remedy = "Mark some." if split.column else "Add items, or change dev under [split] in the plan."
        problems.add(where, f"none of its {len(items):,} items is a {DEV if test else TEST} item. {remedy}")
    return frozenset(test)


def _by_column(column: str, draws: pd.DataFrame, where: str, problems: Problems) -> set[str]:
    """One cell is enough for an item. No cell is quoted, since it may be a test item's text that has slid there."""
    if (header := find_name(column, draws.columns)) is None:
        problems.add(where, f"[split] in the plan names the column {quote(column)}, which is not here. Add it.")
        return set()
    sides = draws[header].astype("str").map(fold)
    items = draws["item_id"]
    dev, test = (set(items[sides == side]) for side in (DEV, TEST))
    unclear = ~sides.isin([DEV, TEST]) & ((sides != "") | ~items.isin(dev | test))
    if unclear.any():
        problems.add(where, f"{quote(column)} is not {DEV} or {TEST}. Write one of the two.", draws.index[unclear])
    if both := dev & test:
        what = f"one item has both {DEV} and {TEST} draws, so tuning would see the test. Put each item on one side."
        problems.add(where, what, draws.index[items.isin(both)])
    return test
