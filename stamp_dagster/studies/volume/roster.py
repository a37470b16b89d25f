"""Settles who takes part in a volume: the judges, and the labeller who decides."""

from collections.abc import Collection, Mapping, Sequence

from stamp_dagster.core.errors import Problems, quote, suggest
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.plan import Judges
from stamp_dagster.core.words import CONSENSUS
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy
from stamp_dagster.studies.intake.step_one import gaps


def check_judges(
    plan: IntakePlan,
    judges: Judges,
    recorded: Collection[str],
    on_file: Collection[str],
    files: Mapping[str, JudgeFile],
    where: str,
    problems: Problems,
) -> None:
    roster = judges.seated + judges.candidates
    for name in roster:
        if name not in recorded and name not in on_file:
            remedy = suggest(name, [*recorded, *on_file]) or f" Add its verdicts, or resources/judges/{name}.toml."
            problems.add(where, f"judge {quote(name)} has no recorded verdict and no file.{remedy}")
    if left_out := sorted(set(recorded) - set(roster)):
        problems.warn(where, f"[judges] does not name {', '.join(left_out)}, whose verdicts are left out.")
    for name in plan.intake.panel_reference or ():
        if name in judges.candidates:
            problems.warn(where, f"{name} is a candidate, so it is left out of the panel reference.")
        elif name not in judges.seated:
            remedy = suggest(name, judges.seated) or " Name seated judges only."
            problems.add(where, f"panel_reference names {quote(name)}, which is not seated.{remedy}")
    for name, file in files.items():
        if missing := gaps(file):
            then = "In a sealed volume that ends its trial at step one."
            problems.warn(f"resources/judges/{name}.toml", f"it does not give {', '.join(missing)}. {then}")


def check_reference(study: IntakeStudy, where: str, problems: Problems) -> None:
    judges = {name.casefold() for name in study.roster}
    for labeller in (one for one in study.reference_labellers if one.casefold() in judges):
        problems.add(
            where,
            f"the reference labeller {quote(labeller)} is a judge too, and a judge is never in the reference "
            "that checks it. Use a person's labels, or rename one of the two.",
        )


def resolve_reference(plan: IntakePlan, labellers: Sequence[str], where: str, problems: Problems) -> str | None:
    """The labeller that the plan names or, if it names none, the only one there is."""
    named = plan.intake.reference
    some = ", ".join(map(quote, labellers[:10]))
    if named is None and len(labellers) > 1:
        problems.add(
            where,
            f"there are {len(labellers)} labellers ({some}), and nothing says "
            f'who decides. Add reference = "NAME" under [intake], or "{CONSENSUS}" for them all.',
        )
    if named is None:
        return labellers[0] if labellers else None
    if labellers and named not in (*labellers, CONSENSUS):
        remedy = suggest(named, [*labellers, CONSENSUS]) or f" The labellers are {some}."
        problems.add(where, f"the reference labeller {quote(named)} has no label.{remedy}")
    return named
