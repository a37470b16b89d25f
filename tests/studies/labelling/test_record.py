import json

import duckdb
import pandas as pd
import pytest

from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import graph, read_volume
from stamp_dagster.record.rounds import label_record
from stamp_dagster.studies.labelling.drawing import failed_by_a_judge
from stamp_dagster.studies.labelling.verdicts import latest_gradings
from stamp_dagster.studies.volume.reading import signature
from stamp_dagster.warehouse.stored import last_stored
from tests.studies.labelling.builders import deserved, label, labels_of, rows, session_of, text_volume

ANN_DECIDES = '[intake]\nreference = "ann"'


def state(workspace):
    return signature(workspace, "v"), read_volume(workspace, "v").study.fingerprint


def table_labels(name, draws, **more):
    return [{"draw_id": row["draw_id"], "labeller": name, "verdict": deserved(row["answer"]), **more} for row in draws]


def test_only_finished_rounds_count_and_each_labeller_has_the_chances_of_their_own(stamp, root, workspace):
    text_volume(root, plan=f"{ANN_DECIDES}\n[labelling]\nround_size = 12")
    before = state(workspace)
    stamp("label", "draw", "v")
    label(workspace, "ann", 11)
    assert state(workspace) == before
    label(workspace, "ann")
    first = state(workspace)
    assert all(now != then for now, then in zip(first, before, strict=True))
    stamp("label", "draw", "v", "--size", 10)
    label(workspace, "ann", 9)
    label(workspace, "bo", 11)
    assert state(workspace) == first
    label(workspace, "ann")
    label(workspace, "bo", 4)

    ann, bo = labels_of(workspace, "ann"), labels_of(workspace, "bo")
    assert (ann["round"].value_counts().to_dict(), len(bo)) == ({"1": 12, "2": 10}, 12)
    assert bo.groupby("verdict")["selection_probability"].mean().tolist() == pytest.approx([6 / 10, 6 / 30])
    assert ann.groupby("verdict")["selection_probability"].mean().tolist() == pytest.approx([10 / 10, 12 / 30])
    assert pd.to_datetime(ann["at"]).notna().all()
    graph()["labels"].schema.validate(read_volume(workspace, "v").labels)
    assert "Round 2: bo has labelled 3 of 10." in stamp("label", "status", "v").out


def test_undo_adds_to_the_record_and_edits_nothing(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 3)
    drawn, path = label(workspace, "ann"), root / "record/labels/v/labels.jsonl"
    before, session = path.read_bytes(), session_of(workspace, "ann")
    assert session.undo(drawn[0]) is None
    assert session.undo(drawn[2])
    assert session.undo(drawn[1])
    assert labels_of(workspace, "ann").empty
    label(workspace, "ann", verdict=lambda _: "UNSURE")
    assert not session.label(drawn[2], "PASS")
    assert labels_of(workspace, "ann").loc[drawn[1:], "verdict"].tolist() == ["UNSURE", "UNSURE"]
    assert path.read_bytes().startswith(before)
    assert {json.loads(line)["format"] for line in path.read_text().splitlines()} == {1}


def test_a_draw_changed_after_its_label_is_refused_until_it_is_labelled_again(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 40)
    label(workspace, "ann")
    text_volume(root, rows(d1={"answer": "Wrong now."}))
    with pytest.raises(InputError, match=r"draw-id-01.*changed after 'ann' labelled"):
        read_volume(workspace, "v")
    assert label(workspace, "ann") == ["secret-model/draw-id-01"]
    assert labels_of(workspace, "ann").loc["secret-model/draw-id-01", "verdict"] == "FAIL"


def test_removed_and_added_draws_are_reported_and_a_later_round_reaches_the_added_ones(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 40)
    assert "already" in stamp("label", "draw", "v", "--size", 2, status=2).err
    label(workspace, "ann")
    text_volume(root, rows(48)[4:])
    gone, unreached = read_volume(workspace, "v").study.warnings
    assert "left out (4)" in gone
    assert "before 8 of the draws were added" in unreached
    stamp("label", "draw", "v", "--size", 4)
    label(workspace, "ann")
    assert (1 / labels_of(workspace, "ann")["selection_probability"]).sum() == pytest.approx(44)


def test_labels_in_the_table_stand_for_themselves_and_a_round_for_the_rest(stamp, root, workspace):
    text_volume(root, labels=table_labels("ann", rows(16), Round="pilot"))
    stamp("label", "draw", "v", "--size", 6, "--by", "ann")
    assert len(label(workspace, "ann")) == 6
    ann = labels_of(workspace, "ann")
    assert ann.loc[ann["Round"] == "pilot", "selection_probability"].tolist() == [1.0] * 16
    assert (1 / ann["selection_probability"]).sum() == pytest.approx(40)

    text_volume(root, labels=table_labels("ann", rows(40)))
    with pytest.raises(InputError, match="both here and in the labels table"):
        read_volume(workspace, "v")
    text_volume(root, labels=table_labels("ann", rows(1)))
    with pytest.raises(InputError, match="now lack their label"):
        read_volume(workspace, "v")


def test_what_cannot_be_weighted_or_labelled_is_refused_before_any_work(stamp, root, vol003):
    text_volume(root, labels=table_labels("ann", rows(4), selection_probability=0.1))
    assert "has no round" in stamp("label", "serve", "v", "--by", "bo", status=2).err
    assert "--size" in stamp("label", "draw", "v", status=2).err
    stamp("label", "draw", "v", "--size", 6)
    assert "can't be combined with a round" in stamp("label", "serve", "v", "--by", "ann", status=2).err
    assert "letter case" in stamp("label", "serve", "v", "--by", "Ann", status=2).err
    assert "no draw has an answer" in stamp("label", "draw", "vol003", "--size", 6, status=2).err


def test_an_adjudication_is_a_third_labeller_and_the_originals_stay(stamp, root, workspace):
    text_volume(root, plan=ANN_DECIDES)
    stamp("label", "draw", "v", "--size", 12)
    label(workspace, "bo", verdict=lambda _: "PASS")
    stamp("label", "draw", "v", "--size", 10)
    label(workspace, "ann")
    ann, bo = labels_of(workspace, "ann"), labels_of(workspace, "bo")
    assert "name of its own" in stamp("label", "adjudicate", "v", "ann", "bo", "--by", "bo", status=2).err
    assert "agree on 6 draws and differ on 6" in stamp("label", "adjudicate", "v", "ann", "bo", "--by", "both").out
    assert labels_of(workspace, "both").empty
    disputed = label(workspace, "both", verdict=lambda _: "UNSURE")
    settled = labels_of(workspace, "both").loc[bo.index]
    assert (ann.loc[disputed, "verdict"] == "FAIL").all()
    assert settled["verdict"].value_counts().to_dict() == {"PASS": 6, "UNSURE": 6}
    assert settled["selection_probability"].tolist() == bo["selection_probability"].tolist()
    assert labels_of(workspace, "ann").equals(ann)
    assert labels_of(workspace, "bo").equals(bo)


def test_a_live_judges_fails_and_retried_fails_come_from_the_warehouse(root, workspace):
    text_volume(root)
    volume = read_volume(workspace, "v")
    recorded = failed_by_a_judge(latest_gradings(workspace, volume, last_stored))
    stored = {"gradings": [(1, 0, "FAIL"), (2, 0, None), (3, 1, "FAIL")], "retries": [(2, 0, "FAIL")]}
    for asset, found in stored.items():
        cells = [(f"secret-model/draw-id-0{n}", "live", repeat, verdict) for n, repeat, verdict in found]
        (folder := workspace.warehouse / asset / "v").mkdir(parents=True)
        given = pd.DataFrame(cells, columns=["draw_id", "judge", "repeat", "verdict"])
        given = given.assign(cause=given["verdict"].isna().map({True: "blank", False: None}), truncated=False)
        table = duckdb.from_df(attempts_table(given))
        table.write_parquet(str(folder / "live.parquet"))
    with_live = type(volume)(**vars(volume) | {"study": volume.study.model_copy(update={"candidates": ("live",)})})
    assert len(recorded) == 10
    failed = failed_by_a_judge(latest_gradings(workspace, with_live, last_stored))
    assert {draw[-2:] for draw in failed - recorded} == {"01", "02"}


def test_a_damaged_record_is_reported_and_does_not_stop_the_sensor(stamp, root, workspace):
    text_volume(root)
    stamp("label", "draw", "v", "--size", 4)
    before = signature(workspace, "v")
    label_record(workspace, "v").events.register.append({"kind": "label"})
    assert signature(workspace, "v") != before
    assert "damaged" in stamp("label", "status", "v", status=2).err
