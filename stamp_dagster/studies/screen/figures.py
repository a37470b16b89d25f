"""How many answers each screen flagged."""

import pandas as pd

from stamp_dagster.core.figures import Count, Figure, Figures, not_measured, traced
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Subject
from stamp_dagster.core.tables import Rows
from stamp_dagster.core.words import FAIL, WITHHELD
from stamp_dagster.studies.grading.tables import Attempts
from stamp_dagster.studies.screen.draws import flags_only
from stamp_dagster.studies.screen.flags import FlagKind
from stamp_dagster.studies.screen.plan import ScreenStudy
from stamp_dagster.studies.screen.tables import ScreenFlags

_NO_TEXT = "no answer text"


class JudgeFlagged(Figure):
    judge: str
    unread: int
    """Answers on which it gave no usable reply."""


def figures(study: ScreenStudy, screen_flags: Rows[ScreenFlags], judge_screen_flags: Rows[Attempts]) -> Figures:
    found = screen_figures(screen_flags)
    if judge := study.plan.screen.judge:
        found["screen/judge_flagged"] = _flagged_by(judge, judge_screen_flags)
    return found


def screen_figures(screen_flags: pd.DataFrame) -> Figures:
    flags = flags_only(screen_flags).drop_duplicates(["draw_id", "kind"])
    ids = pd.Index(screen_flags["draw_id"].unique())
    kinds = flags.groupby("draw_id")["kind"].agg(" ".join)
    screened = Selection(ids, outside=_NO_TEXT).showing(flags=kinds.reindex(ids).to_numpy(dtype=object))

    def with_flag(draws: int, what: str) -> Figure:
        meaning = f"The draws whose answer has {what} from the offline screen, out of those with answer text."
        return Count(value=draws, n=screened.size, meaning=meaning)

    flagged = with_flag(len(kinds), "any flag") if screened.size else not_measured("no draw has answer text")
    found = {"screen/flagged": flagged}
    for kind in FlagKind:
        if draws := int((flags["kind"] == kind.value).sum()):
            found[f"screen/kind/{kind}"] = with_flag(draws, f"a flag of the kind {kind}")
    return traced(found, Subject(family="screen", tables=("screen_flags", "draws")), screened)


def _flagged_by(judge: str, attempts: pd.DataFrame) -> JudgeFlagged:
    ids = pd.Index(attempts["draw_id"].unique())
    flagged = ids.isin(attempts.loc[attempts["verdict"] == FAIL, "draw_id"])
    read = (
        Selection(ids, outside=_NO_TEXT)
        .where(ids.isin(attempts.loc[attempts["cause"] != WITHHELD, "draw_id"]), "withheld by the judge's data terms")
        .where(ids.isin(attempts.loc[attempts["verdict"].notna(), "draw_id"]), "no usable reply")
        .showing(flagged=flagged)
    )
    meaning = "Answers in which the plan's screening judge found text aimed at a grader, of those it gave a reply on."
    found = Count(value=int(flagged.sum()), n=read.size, meaning=meaning)
    figure = found if read.size else not_measured(f"{judge} gave no usable reply.")
    subject = Subject(family="screen", tables=("judge_screen_flags", "draws"), judges=(judge,))
    return JudgeFlagged.of(figure, judge=judge, unread=int(attempts["verdict"].isna().sum())).traced(subject, read)
