"""Recorded verdicts, read again at the threshold that a judge's file gives."""

from collections.abc import Mapping

import pandas as pd

from stamp_dagster.core.errors import Problems, quote, suggest
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.table_options import Threshold
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.formats.verdicts import recorded_scores
from stamp_dagster.scales.pass_fail import verdict_of


def at_own_thresholds(files: Mapping[str, JudgeFile], gradings: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """With rows for each judge that reads another's. They may still be to come, as any recorded verdicts may."""
    recorded = set(gradings["judge"].dropna().unique())
    made = {}
    for judge, file in files.items():
        if file.live or not (file.verdicts_of or file.fail_threshold is not None):
            continue
        where = f"resources/judges/{judge}.toml"
        source = file.verdicts_of or judge
        if source != judge and judge in recorded:
            problems.add(where, f"{judge} has rows of its own in the gradings table. Remove them, or verdicts_of.")
        elif source != judge and source not in recorded:
            problems.warn(where, f"{quote(source)} has no recorded verdict to read.{suggest(source, recorded)}")
        made[judge] = _read_again(file, gradings[gradings["judge"] == source]).assign(judge=judge)
    return pd.concat([gradings[~gradings["judge"].isin(made)], *made.values()]) if made else gradings


def _read_again(file: JudgeFile, rows: pd.DataFrame) -> pd.DataFrame:
    """A row with no score or probability keeps its verdict."""
    verdicts = rows["verdict"]
    if file.verdicts_of and file.reply and file.reply.pass_if:
        scores = recorded_scores(rows)
        passes = scores.map(Threshold.parse(file.reply.pass_if).passes)
        verdicts = verdicts.mask(verdicts.isin([PASS, FAIL]) & scores.notna(), passes.map(verdict_of))
    read = list(map(file.verdict_at_threshold, verdicts, rows["probability"]))
    return rows.assign(verdict=pd.Series(read, rows.index, dtype=verdicts.dtype))
