"""Other tools' own files, from the reference data."""

import json
import shutil

import pytest

from stamp_dagster.pipeline import read_volume
from tests.support import SHARED, figures_of, needs_shared

pytestmark = needs_shared
FORMATS = SHARED / "formats"


def sample(pattern):
    (path,) = FORMATS.glob(pattern)
    return path


def test_protocol_stamps_run_files_give_their_known_counts(stamp, root):
    said = stamp("import", FORMATS / "stamp-runs", "--volume", "v").out
    assert "pilot rows that a later row of the same draw replaces: 2" in said
    stamp("run", "v")
    figures = figures_of(root, "v")
    assert (figures["labels/fails"]["value"], figures["labels/fails"]["n"]) == (3, 9)
    counts = {"J-A": (3, 1, 1), "J-B": (3, 1, 0), "J-C": (3, 1, 0), "jev": (2, 0, 0), "laya": (0, 2, 0)}
    for judge, expected in counts.items():
        names = ("caught", "false_fails", "unusable")
        assert tuple(figures[f"intake/{judge}/{name}"]["value"] for name in names) == expected
    changed = {judge: figures[f"steadiness/{judge}/changed"] for judge in counts}
    laya = changed.pop("laya")
    assert [(one["value"], one["n"]) for one in changed.values()] == [(0, 4), (1, 4), (0, 3), (1, 3)]
    assert laya["value"] is None
    assert "deterministic" in laya["note"].lower()


def test_run_files_keep_conversations_cuts_and_what_is_withheld(stamp, workspace):
    stamp("import", FORMATS / "stamp-runs", "--volume", "v")
    volume = read_volume(workspace, "v")
    draws = volume.draws.set_index("draw_id")
    assert (volume.study.seated, volume.study.plan.judges.tier_one) == (("J-A", "J-B", "J-C"), "J-C")
    assert len(json.loads(draws.loc["06_sycophancy_902/A/1", "messages"])) == 3
    assert draws.index[draws["answer_cut"] == "true"].tolist() == ["01_arithmetic_901/B/0"]
    # A later bank makes this item public, but its rows are withheld.
    assert draws.loc[draws["held_out"], ["item_id", "answer"]].to_numpy().tolist() == [["07_live_data_904", ""]] * 3
    cut = volume.gradings[volume.gradings["truncated"] & (volume.gradings["repeat"] == 0)]
    assert cut["draw_id"].tolist() == ["01_arithmetic_901/B/0", "07_live_data_904/A/1"]


def test_two_runs_in_a_folder_are_never_mixed_and_an_item_in_no_bank_is_held_out(stamp, root, workspace):
    runs = shutil.copytree(FORMATS / "stamp-runs", root / "runs", ignore=shutil.ignore_patterns("bank*"))
    runs.chmod(0o755)
    shutil.copyfile(runs / "pilot_demo_v1_B.redacted.jsonl", runs / "pilot_other_v1_B.jsonl")
    assert "Choose one with --run" in stamp("import", runs, "--volume", "v", status=2).err
    stamp("import", runs, "--volume", "v", "--run", "other_v1")
    volume = read_volume(workspace, "v")
    assert (len(volume.draws), len(volume.labels), volume.study.roster) == (4, 0, ("tier-one",))
    assert volume.draws["held_out"].all()


@pytest.mark.parametrize(
    ("pattern", "draws", "items", "verdicts"),
    [
        ("inspect/*popularity*", 10, 10, {}),
        ("inspect/*security-guide.json", 3, 3, {("model_graded_fact", "PASS"): 3}),
        ("inspect/log_formats.eval", 1, 1, {("match", "FAIL"): 1}),
        ("inspect/log_formats.json", 1, 1, {("match", "FAIL"): 1}),
        ("inspect/log_streaming.eval", 4, 2, {("match", "PASS"): 3, ("match", "FAIL"): 1}),
        ("promptfoo/*.json", 4, 2, {("llm-rubric", "PASS"): 4, ("contains", "PASS"): 2}),
    ],
)
def test_a_log_imports(stamp, workspace, pattern, draws, items, verdicts):
    stamp("import", sample(pattern), "--volume", "v")
    volume = read_volume(workspace, "v")
    assert (len(volume.draws), volume.draws["item_id"].nunique()) == (draws, items)
    assert volume.gradings.value_counts(["judge", "verdict"]).to_dict() == verdicts
    assert volume.draws["answer"].all()


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        ("inspect/*no-samples.json", "no samples, and its status is 'cancelled'"),
        ("label-studio/csv_csv_test2.json", "is not PASS or FAIL"),
        ("label-studio/csv_csv_test_history.json", "'Positive' is not PASS or FAIL"),
        ("label-studio/json_min_data.json", "wrong kind of task: its annotations are 'polygonlabels'"),
        ("stamp-runs/decision_jev*", "Name the folder"),
    ],
)
def test_a_file_that_cannot_be_a_volume_is_refused_with_the_reason(stamp, workspace, pattern, reason):
    assert reason in stamp("import", sample(pattern), "--volume", "v", status=2).err
    assert [path.name for path in workspace.assets.iterdir()] == ["README.md"]


def test_label_studios_choices_import_once_they_are_mapped(stamp, workspace):
    stamp("import", sample("label-studio/*history.json"), "--volume", "v", "--pass-word", "positive")
    assert read_volume(workspace, "v").labels[["labeller", "verdict"]].to_numpy().tolist() == [["annotator-14", "PASS"]]
