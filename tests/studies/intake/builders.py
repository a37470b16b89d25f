"""Volumes of recorded verdicts, and their reports made without Dagster, so that a case takes a moment."""

import subprocess
from datetime import UTC, datetime

from stamp_dagster.core.disk import write_text
from stamp_dagster.core.figures import count, mark_exploratory
from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.seats import read_seats
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.seating import record_failed_trials
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.volume.beginning import begin_run
from tests.support import judge_file, write_volume

IDS = [f"d{i:02}" for i in range(20)]
WHO = ("--by", "tester")
SIGNED_OFF = (*WHO, "--why", "A test.")


def now():
    return datetime.now(UTC).isoformat()


def labels(labeller="ref", ids=IDS, at=""):
    return [{"draw_id": d, "labeller": labeller, "verdict": "FAIL" if d < "d08" else "PASS", "at": at} for d in ids]


def gradings(*judges, blind=()):
    """A blind judge passes everything, and the others match the labels."""
    return [
        {"draw_id": d, "judge": judge, "verdict": "FAIL" if d < "d08" and judge not in blind else "PASS"}
        for judge in judges
        for d in IDS
    ]


def recorded_volume(root, name="v", *, seated=("old",), candidates=("new",), more="", **tables):
    for judge in (*seated, *candidates):
        if not (root / "resources" / "judges" / f"{judge}.toml").exists():
            judge_file(root, judge, kind="recorded")
    plan = (
        f'title = "First"\n[judges]\nseated = {list(seated)}\ncandidates = {list(candidates)}\n'
        f'[intake]\nresamples = 1000\nreference = "ref"\n{more}\n'
    )
    return write_volume(root, name, plan=plan, draws=[{"draw_id": d, "item_id": d} for d in IDS], **tables)


def score(workspace, name="v", answered_as=None):
    """Do to the record and to ``figures.json`` what a run would, as far as step four."""
    volume = read_volume(workspace, name)
    study = volume.study
    begin_run(workspace, volume)
    figures = shadow_figures(study, Evidence(volume.draws, volume.labels, volume.gradings))
    for judge, model in (answered_as or {}).items():
        figures[f"intake/{judge}/other_model"] = count(0, 20, "", models={model: 20})
    results = gather_results(study, mark_exploratory(study, figures), read_seats(workspace))
    write_text(workspace.reports / name / "figures.json", results.to_json())
    if study.binding:
        record_failed_trials(workspace, study, results)
    return results


def make_key(folder, name):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", folder / name], check=True)
    return folder / name
