"""Step five: how many verdicts change when a judge is asked the same thing again."""

import pandas as pd

from stamp_dagster.core.figures import Figure
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.words import WITHHELD

MEANING = "Draws whose verdict was not the same in every repeat. A draw with an unusable repeat is left out."


class Changed(Figure):
    value: int | None
    deterministic: bool | None = None
    left_out: int | None = None
    repeats: int | None = None
    """How many times a draw was graded, the scored grading included."""


def changed_verdicts(scored: pd.DataFrame, repeats: pd.DataFrame) -> Changed:
    """``scored`` holds one judge's scored gradings, and ``repeats`` its later ones."""
    ids = pd.Index(repeats["draw_id"].unique())
    repeats = repeats[repeats["cause"] != WITHHELD]
    sent = Selection(ids, outside="not graded more than once")
    sent = sent.where(ids.isin(repeats["draw_id"]), "withheld by the judge's data terms")
    if repeats.empty:
        return Changed(value=None, note="No draw was graded more than once.").traced(selection=sent)
    rows = pd.concat([scored[scored["draw_id"].isin(repeats["draw_id"])], repeats], ignore_index=True)
    distinct = rows.groupby(["draw_id", "swapped"])[["verdict", "probability", "output_sha256"]].nunique()
    distinct = distinct.groupby("draw_id").max().reindex(ids)  # A pair has changed if either order has.
    differs = (distinct["verdict"] > 1).to_numpy()
    in_turn = (
        rows.sort_values(["swapped", "repeat"]).dropna(subset="verdict").groupby("draw_id")["verdict"].agg(", ".join)
    )
    selection = (
        sent.where(ids.isin(scored["draw_id"]), "no scored grading")
        .where(~ids.isin(rows.loc[rows["verdict"].isna(), "draw_id"]), "a repeat is unusable")
        .showing(verdicts=in_turn.reindex(ids).to_numpy(dtype=object), changed=differs)
    )
    whole = selection.counted
    found = Changed(value=None, n=selection.size, left_out=sent.size - selection.size, repeats=rows["repeat"].nunique())
    found = found.traced(selection=selection)
    if not whole.any():
        return found.but(note="Every repeated draw has an unusable repeat.")
    changed = int(differs[whole].sum())
    rows = rows[rows["draw_id"].isin(ids[whole])]
    # Probabilities settle it where there are any: a decision model's text is only its choice.
    sign = "probability" if rows["probability"].notna().all() else "output_sha256"
    if not changed and (sign == "probability" or (rows[sign] != "").all()) and (distinct[sign][whole] == 1).all():
        same = "probabilities" if sign == "probability" else "replies"
        why = f"It is deterministic: its {same} were identical every time, so repeats test nothing."
        return found.but(note=why, deterministic=True)
    return found.but(value=changed, meaning=MEANING, formula=str(changed))
