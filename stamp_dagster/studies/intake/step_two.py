"""Step two's figures, and whether a trial goes on to be paid for."""

import pandas as pd

from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.figures import Count, Figures
from stamp_dagster.core.selection import Selection
from stamp_dagster.core.subject import Subject
from stamp_dagster.studies.intake.evidence import NOT_OFFERED, Evidence
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.scores import count_cut
from stamp_dagster.studies.intake.step_four import excess
from stamp_dagster.studies.intake.step_one import ends_at_step_one

_COUNTS = {
    "cut_by_us": "Draws that our own shortening would cut, counted before any paid call.",
    "cut_by_model": "Draws that the model's limit would cut, counted before any paid call.",
    "needless": "Draws that our shortening would cut although the model could have read them whole.",
    "exact": "Draws whose tokens were counted by the server or a tokenizer. The rest were estimated.",
}


class FitCount(Count):
    """A count under the way to run a judge that was chosen."""

    n: int
    way: str
    by_way: dict[str, int]


def fit_figures(fit: pd.DataFrame) -> Figures:
    """One judge's counts under the way that was chosen, with every way's counts beside them."""
    if fit.empty:
        return {}
    # A draw is cut if it is on any criterion, and counted exactly only if it is on all.
    merged = dict.fromkeys([*_COUNTS, "chosen"], "max") | {"exact": "min", "judge": "first"}
    fit = fit.groupby(["way", "draw_id"], sort=False, as_index=False).agg(merged)
    chosen = fit[fit["chosen"]]
    by_way = fit.groupby("way")[list(_COUNTS)].sum()
    subject = Subject(family="fit", tables=("shadow_scores", "fit", "draws"), judges=(fit["judge"].iloc[0],))
    selection = Selection(pd.Index(chosen["draw_id"]), outside=NOT_OFFERED)
    return {
        name: FitCount(
            value=int(chosen[name].sum()),
            n=len(chosen),
            meaning=meaning,
            way=chosen["way"].iloc[0],
            by_way={str(way): int(n) for way, n in by_way[name].items()},
        ).traced(subject, selection.showing(**{name: chosen[name].to_numpy()}))
        for name, meaning in _COUNTS.items()
    }


def may_be_graded(
    study: IntakeStudy,
    judge: str,
    draws: pd.DataFrame,
    labels: pd.DataFrame,
    fit: pd.DataFrame,
    gradings: pd.DataFrame | None = None,
) -> bool:
    """A seated judge is graded however many draws are cut, since the panel needs its verdicts.

    Given its first ``gradings``, this also counts the cuts that their replies revealed.
    """
    if ends_at_step_one(study, judge):
        return False
    evidence = Evidence(draws, labels, attempts_table([]) if gradings is None else gradings, fit=fit, live=study.live)
    cuts = (count_cut(one.scale, one.reference(study), one.judge(judge)) for one in map(evidence.on, study.criteria))
    return judge in study.seated or not any(excess(cut, study.plan.intake.max_cut_share) for cut in cuts)
