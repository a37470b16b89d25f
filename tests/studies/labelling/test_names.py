import pytest

from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.volume.beginning import begin_run
from tests.studies.intake.builders import SIGNED_OFF, WHO
from tests.studies.labelling.builders import filled, label, labels_of, notes, rows, session_of, text_volume
from tests.support import judge_file, write_csv

WITHDRAW = ("label", "withdraw", "v")


@pytest.fixture
def drawn(stamp, root):
    text_volume(root)
    judge_file(root, "strict-judge", kind="recorded")
    stamp("label", "draw", "v", "--size", 6)


def test_a_new_name_that_is_near_one_in_the_record_the_table_or_the_plan_is_warned_of(stamp, root, workspace, drawn):
    table = [{"draw_id": rows()[0]["draw_id"], "labeller": "bettina", "verdict": "PASS"}]
    text_volume(root, plan='[labellers.carlos]\npay = "None"\n[intake]\nreference = "dmitri"', labels=table)
    label(workspace, "ann", 1)

    def export(name):
        return stamp("label", "export", "v", f"{name}.csv", "--by", name).out

    for typed, meant in {"anm": "ann", "betina": "bettina", "Carlos": "carlos", "dimitri": "dmitri"}.items():
        assert f"Did you mean '{meant}'?" in export(typed)
    assert "Did you mean" not in export("ann") + export("dmitri") + export("zoe")
    assert "Did you mean" in stamp("label", "draw", "v", "--size", 2, "--by", "bettinna").out


def test_a_withdrawn_name_is_no_labeller_keeps_its_notes_and_can_come_back(stamp, root, workspace, drawn):
    label(workspace, "ann")
    session = session_of(workspace, "anm")
    session.label(first := session.batches()[0].left[0], "FAIL", "worth keeping")
    label(workspace, "anm")
    before = (root / "record/labels/v/labels.jsonl").read_bytes()
    stamp(*WITHDRAW, "anm")
    volume = read_volume(workspace, "v")
    assert (set(volume.labels["labeller"]), volume.study.reference) == ({"ann"}, "ann")
    assert "anm was withdrawn" in volume.study.warnings[0]
    assert "worth keeping" in notes(stamp)
    assert (root / "record/labels/v/labels.jsonl").read_bytes().startswith(before)
    assert "--undo" in stamp("label", "serve", "v", "--by", "anm", status=2).err
    with pytest.raises(InputError, match="withdrawn"):
        session.label(first, "PASS")

    stamp(*WITHDRAW, "anm", "--undo")
    text_volume(root, plan='[intake]\nreference = "ann"')
    assert len(labels_of(workspace, "anm")) == 6


def test_labels_and_a_sheet_that_is_away_go_to_the_name_that_was_meant(stamp, root, workspace, drawn):
    text_volume(root, rows(d0={"held_out": "yes"}))
    stamp("label", "draw", "v", "--size", 34)
    own = label(workspace, "ann", 1, verdict=lambda _: "UNSURE")
    moved = label(workspace, "anm", 6)[1:]
    made = session_of(workspace, "anm").labels()
    stamp("label", "export", "v", "out.csv", "--by", "anm")
    assert "5 labels" in stamp(*WITHDRAW, "anm", "--into", "ann").out
    write_csv(root / "out.csv", filled(root / "out.csv"))
    stamp("label", "import", "v", "out.csv")
    ann = labels_of(workspace, "ann")
    assert (len(ann), ann.loc[own[0], "verdict"]) == (38, "UNSURE")
    assert all(ann.loc[draw, "at"] == made[draw].at for draw in ann.index.intersection(moved))
    assert "went to 'ann'" in stamp(*WITHDRAW, "anm", "--undo", status=2).err


def test_a_name_in_the_wrong_letter_case_can_be_put_right(stamp, workspace, drawn):
    label(workspace, "Ann")
    stamp(*WITHDRAW, "Ann", "--into", "ann")
    assert len(labels_of(workspace, "ann")) == 6


def test_what_cannot_be_withdrawn_is_refused_and_records_nothing(stamp, root, workspace, drawn):
    label(workspace, "ann")
    label(workspace, "bo", verdict=lambda _: "UNSURE")
    stamp("label", "adjudicate", "v", "ann", "bo", "--by", "settled")
    before = (root / "record/labels/v/labels.jsonl").read_bytes()
    refusals = {
        ("anm",): "Did you mean 'ann'",
        ("ann",): "Withdraw 'settled' first",
        ("ann", "--undo"): "is not withdrawn",
        ("settled", "--into", "ann"): "adjudicat",
        ("settled", "--into", "settled"): "another name",
    }
    for arguments, words in refusals.items():
        assert words in stamp(*WITHDRAW, *arguments, status=2).err
    assert (root / "record/labels/v/labels.jsonl").read_bytes() == before


def test_withdrawing_gets_round_no_seal(stamp, workspace, drawn):
    label(workspace, "early", 3)
    stamp(*WITHDRAW, "early")
    stamp("seal", "v", *WHO)
    label(workspace, "ann")
    volume = read_volume(workspace, "v")
    assert volume.study.seals[0].seen.labels == 3
    begin_run(workspace, volume)
    assert "stamp amend v" in stamp(*WITHDRAW, "ann", "--into", "bo").out
    with pytest.raises(InputError, match=r"ann's label of draw .* was removed"):
        read_volume(workspace, "v")
    stamp("amend", "v", *SIGNED_OFF)
    assert read_volume(workspace, "v").study.seals[1].material
