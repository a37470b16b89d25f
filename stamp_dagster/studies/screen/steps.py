"""The offline screen of a volume's answers, and a second one by a judge."""

from typing import Any

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.core.step import Finding, step
from stamp_dagster.core.tables import Rows
from stamp_dagster.report.numbers import out_of
from stamp_dagster.studies.grading.asking import ask
from stamp_dagster.studies.grading.tables import Attempts, Fit
from stamp_dagster.studies.screen.budget import screening_cells
from stamp_dagster.studies.screen.draws import flags_only, screen_draws
from stamp_dagster.studies.screen.figures import screen_figures
from stamp_dagster.studies.screen.plan import ScreenStudy
from stamp_dagster.studies.screen.tables import ScreenFlags
from stamp_dagster.studies.volume.tables import Draws

MOST_LISTED = 200


def nothing_flagged(table: Rows[ScreenFlags]) -> Finding:
    """No answer holds text aimed at a grader."""
    if table.empty:
        return Finding(False, "Not measured: no draw has answer text.", {})
    flags = flags_only(table)
    found = f"{flags['draw_id'].nunique():,} of {table['draw_id'].nunique():,} answers are flagged."
    return Finding(flags.empty, found, {str(kind): int(n) for kind, n in flags["kind"].value_counts().items()})


def _show_flags(made: Rows[ScreenFlags]) -> dict[str, Any]:
    listed = ", ".join(flags_only(made)["draw_id"].unique()[:MOST_LISTED])
    return {"flagged": out_of(screen_figures(made)["screen/flagged"])} | ({"flagged_draws": listed} if listed else {})


@step("prepare", show=_show_flags, checks=[nothing_flagged])
def screen_flags(draws: Rows[Draws]) -> Rows[ScreenFlags]:
    """Text in the answers that is aimed at a grader: a kind and a span for each flag. It changes no verdict."""
    return screen_draws(draws)


@step("grade", when=lambda study, judge: judge == study.plan.screen.judge)
def judge_screen_flags(study: ScreenStudy, calls: JudgeCalls, draws: Rows[Draws]) -> Rows[Attempts]:
    """The second screen, by the judge that `[screen]` names. Its FAIL is a flag, and changes no verdict."""
    return ask(calls, Fit.no_rows(), screening_cells(study, draws))
