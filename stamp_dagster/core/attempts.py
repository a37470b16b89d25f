"""Tables of attempts: a row for each time that a judge was asked, or was meant to be."""

from typing import Any

import pandas as pd

PLACE = ["draw_id", "criterion_id", "swapped", "variant", "repeat"]
"""The columns that say which cell an attempt is at."""
STILL_OWED = "This call is still owed."
"""What anyone may be told of why a call was not made."""
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(["draw_id", "criterion_id", "judge", "variant"], ""),
    **dict.fromkeys(["repeat", "attempt"], 0),
    **dict.fromkeys(["verdict", "cause", "probability"]),
    **dict.fromkeys(["swapped", "truncated", "seen_whole", "altered", "ask_again"], False),
    **dict.fromkeys(["reason", "model", "provider", "output_sha256", "reply_sha256", "call_key"], ""),
    "cost_usd": 0.0,
    "stopped": None,
}


def attempts_table(rows: list[dict[str, Any]] | pd.DataFrame) -> pd.DataFrame:
    """Give rows every column of an attempt."""
    if isinstance(rows, list):
        table = pd.DataFrame([_DEFAULTS | row for row in rows], columns=list(_DEFAULTS))
    else:
        table = rows.assign(**{name: value for name, value in _DEFAULTS.items() if name not in rows})[list(_DEFAULTS)]
    return table.astype({name: bool for name, value in _DEFAULTS.items() if value is False})


def last_attempts(*tables: pd.DataFrame) -> pd.DataFrame:
    """Each cell's last attempt, which is the one that counts."""
    table = pd.concat(tables, ignore_index=True)
    if not table["attempt"].any():
        return table
    return table.sort_values("attempt", kind="stable").drop_duplicates(["judge", *PLACE], keep="last")


def reasons_for_stopping(*tables: pd.DataFrame) -> list[str]:
    """Why calls are still owed. Empty when the work is complete."""
    return sorted({why for table in tables for why in table["stopped"].dropna().unique()})
