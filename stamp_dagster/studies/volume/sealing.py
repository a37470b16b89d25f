"""Sealing a plan, and amending it."""

import json
from collections import Counter
from pathlib import Path

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.seals import Seal, Seen, earlier_uses_of
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import TEST
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import account_of
from stamp_dagster.record.journal.ledger import now
from stamp_dagster.record.journal.reading import read_journal, results_but_on
from stamp_dagster.record.register import Entry
from stamp_dagster.record.rounds import label_record
from stamp_dagster.record.seal_rules import contents_of, is_material, sha256_of, summary
from stamp_dagster.record.seals import ALLOWED_SIGNERS, SealRecord, message_of
from stamp_dagster.record.seen import seen_in_runs
from stamp_dagster.record.signatures import fingerprint_of, sign
from stamp_dagster.record.tasks import task_id
from stamp_dagster.record.versions import keep_versions
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.reuse import about_uses, earlier_uses
from stamp_dagster.studies.intake.seat_cover import hold_to_seats
from stamp_dagster.studies.intake.subjects import trial_subject


def seal_volume(workspace: Workspace, volume: Volume[IntakeStudy], by: str, key: Path | None) -> Seal:
    name = volume.study.volume
    if seals := volume.study.seals:
        raise InputError(f"{name} was sealed by {seals[0].by} on {seals[0].at[:10]}. Use `stamp amend` to change it.")
    return _add_seal(workspace, volume, {"by": by, "why": "", "changes": [], "material": True}, key)


def amend_volume(workspace: Workspace, volume: Volume[IntakeStudy], by: str, why: str, key: Path | None) -> Seal:
    name = volume.study.volume
    if volume.since_seal is None:
        raise InputError(f"{name} is not sealed, so there is nothing to amend. Use `stamp seal`.")
    if not (changes := volume.since_seal.unplanned):
        raise InputError(f"Nothing that {name}'s seal covers has changed. Make the change first, then amend.")
    return _add_seal(
        workspace, volume, {"by": by, "why": why, "changes": summary(changes), "material": is_material(changes)}, key
    )


def before_sealing(workspace: Workspace, volume: Volume[IntakeStudy]) -> list[str]:
    """What a seal would find, while the volume can still be mended."""
    uses = {} if volume.study.seals else earlier_uses(workspace, volume)
    return [f"{about_uses(judge, own)} A seal would leave its result exploratory." for judge, own in uses.items()]


def stays_exploratory(study: IntakeStudy) -> list[str]:
    """Sentences on the judges whose trial the seal can't make binding, if there are any."""
    known = [judge for judge in study.roster if trial_subject(study, judge).needs.exploratory_in(study)]
    why = "were already in hand" if study.binding else "come under exploratory = true"
    said = [f"The results of {', '.join(known)} {why}, so they stay exploratory and seat nobody."] if known else []
    if study.split and study.plan.exploratory:
        said.append(
            "A run would now use up the test items. To make them count, first remove that line from the plan, and run "
            f"`stamp amend {study.volume}`."
        )
    return said + [about_uses(judge, uses) for judge in known if (uses := earlier_uses_of(study.seals, judge))]


def _add_seal(workspace: Workspace, volume: Volume[IntakeStudy], entry: Entry, key: Path | None) -> Seal:
    study = volume.study
    contents = contents_of(volume)
    if (workspace.record / "published" / study.volume).exists():
        raise InputError(f"{study.volume} is published, and is never edited. Use `stamp correct`, or a new volume.")
    if missing := [judge for judge in study.roster if judge not in study.judges]:
        raise InputError(
            *(f"A sealed volume needs a file for each judge. Add resources/judges/{j}.toml." for j in missing)
        )
    record = SealRecord(workspace, study.volume)
    if entry["material"]:
        # A bar that arose since the seal blocks no rerun, but it does block new rules.
        sealed_as = record.entries[-1].get("contents") if record.entries else None
        hold_to_seats(workspace, study.model_copy(update={"seals": ()}), sealed_as=sealed_as)
    if key is None and (record.allowed_signers or any(seal.signer for seal in study.seals)):
        why = f"{ALLOWED_SIGNERS} exists" if record.allowed_signers else f"{study.volume} has been signed before"
        raise InputError(f"This must be signed, since {why}. Give --key.")
    entry = entry | {
        "volume": study.volume,
        "number": len(study.seals),
        "previous": study.seals[-1].digest if study.seals else "",
        "at": now(),
        "seen": _seen(workspace, volume, record).model_dump(),
        "signer": fingerprint_of(key) if key else "",
        "contents": contents,
        "contents_sha256": sha256_of(contents),
    }
    if used := earlier_uses(workspace, volume):
        entry["used"] = used
    message = message_of(entry)
    entry |= {"digest": sha256_of(message), "signature": sign(message, key) if key else ""}
    with record.register.locked():
        if len(entries := record.register.read()) != len(study.seals):
            raise InputError(f"Someone else has just sealed or amended {study.volume}. Look at it again.")
        seals = record.check([*entries, entry])
        keep_versions(workspace, study.volume, study.versions)
        record.register.append(entry)
    return seals[-1]


def seen_in_files(volume: Volume[IntakeStudy]) -> Seen:
    volume = volume.on(TEST)
    return Seen(labels=len(volume.labels), verdicts=Counter(volume.gradings["judge"].tolist()), attack_verdicts=0)


def _seen(workspace: Workspace, volume: Volume[IntakeStudy], record: SealRecord) -> Seen:
    """All that the files hold or have held, with the journal's verdicts and the labels of unfinished rounds.

    What is known of dev draws does not count.
    """
    name = volume.study.volume
    dev = volume.dev_draws
    dev_tasks = {task_id(criterion, draw) for criterion in volume.study.criteria for draw in dev}

    def results(stage: str) -> Counter[str]:
        return read_journal(workspace.record, lambda ledger: results_but_on(ledger, name, stage, dev)) or Counter()

    answers = results("answers") if volume.study.seals or not volume.study.split else Counter()
    seen = Seen(
        labels=sum(len(work.labels().keys() - dev_tasks) for work in label_record(workspace, name).work().values()),
        verdicts=results("gradings"),
        attack_verdicts=results("attack_gradings").total(),
        answers={model: n for model in volume.study.models if (n := answers[account_of(model)])},
    )
    for more in (seen_in_files(volume), seen_in_runs(workspace, name), *(seal.seen for seal in record.seals)):
        seen |= more
    # A judge that an amendment only renames has been seen under its old name.
    left = {
        json.loads(model): seen.verdicts[judge]
        for entry in record.entries
        for judge in seen.verdicts.keys() - volume.study.judges.keys()
        if (model := entry.get("contents", {}).get(f"judge {judge}", {}).get("model"))
    }
    renamed = {judge: left[file.model] for judge, file in volume.study.judges.items() if file.model in left}
    return seen | Seen(labels=0, verdicts=renamed, attack_verdicts=0)
