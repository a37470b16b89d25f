"""The notes that labellers wrote on their labels, in the labels table or on the labelling page."""

import pandas as pd

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.words import squash
from stamp_dagster.record.rounds import label_record
from stamp_dagster.record.tasks import task_id
from stamp_dagster.studies.intake.evidence import Person
from stamp_dagster.studies.intake.plan import IntakeStudy


def labellers_notes(
    workspace: Workspace, study: IntakeStudy, criterion: Criterion, labels: pd.DataFrame, person: Person
) -> dict[str, str]:
    """By draw. A note counts if it came with the label that decides, or with a score that went into it."""
    people = study.reference_labellers
    draw_ids = person.draws.draw_ids
    labels = labels[labels["labeller"].isin(people)]
    header = next((one for one in labels if squash(str(one)) in ("note", "notes")), None)
    written = labels[["draw_id", "verdict", header]].fillna("").to_numpy().tolist() if header else []
    draws = {task_id(criterion, draw): draw for draw in draw_ids}
    for name, work in label_record(workspace, study.volume).work().items():
        own = work.labels() if name in people else {}
        events = (one for one in work.notes.values() if one.draw_id in own and one.draw_id in draws)
        written += [[draws[one.draw_id], one.verdict or own[one.draw_id].verdict, one.note] for one in events]
    deciding = dict(zip(draw_ids, person.scale.values_of(person.codes), strict=True))
    notes: dict[str, str] = {}
    for draw, verdict, note in written:
        if note.strip() and (person.scale.is_numeric or verdict == deciding.get(draw)):
            notes[draw] = f"{notes.get(draw, '')} {note.strip()}".lstrip()
    return notes
