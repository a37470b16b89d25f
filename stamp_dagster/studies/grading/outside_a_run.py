"""A volume's study, changed for calls that a command makes under its cap, such as a try-out's or a tuning's."""

from stamp_dagster.core.errors import InputError, Problems, quote, suggest
from stamp_dagster.core.settings import Workspace
from stamp_dagster.formats.folder import Folder
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.volume.checks import check_scales
from stamp_dagster.studies.volume.judge_files import Resources


def with_own_halts(study: IntakeStudy, stage: str) -> IntakeStudy:
    """A halt stands until the sources change. With its own, one that this stage meets holds up no cheaper call."""
    return study.model_copy(update={"sources": study.sources | {stage: ""}})


def with_judge_alone(workspace: Workspace, study: IntakeStudy, judge: str, stage: str) -> IntakeStudy:
    """For calls that grade none of the volume's draws. The judge need not be on its roster."""
    problems = Problems()
    folder = Folder(workspace, study.volume, problems)
    resources = Resources(folder)
    if judge not in resources.judges_on_file():
        remedy = suggest(judge, resources.judges_on_file()) or " Write it, or start with `stamp judge draft`."
        raise InputError(f"The judge {quote(judge)} has no file in resources/judges.{remedy}")
    files = resources.judges([judge])
    changes = resources.wording([study.plan.intake.prompt], files) | {
        "judges": files,
        "seated": (),
        "candidates": (judge,),
        "plan": study.plan.model_copy(update={"exploratory": True}),
        "sources": study.sources | folder.hashes,
    }
    study = with_own_halts(study.model_copy(update=changes), stage)
    check_scales(study, folder.plan_file, problems)
    problems.raise_if_any()
    return study
