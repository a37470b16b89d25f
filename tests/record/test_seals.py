import pytest

from stamp_dagster.calls import prompts
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.labelling.drawing import draw_round
from tests.studies.intake.builders import IDS, SIGNED_OFF, WHO, gradings, labels, recorded_volume, score
from tests.studies.labelling.builders import label, text_volume
from tests.support import edit, judge_file, live_volume, write_csv, write_volume

TEMPLATE = "Criterion: {criterion}\n{conversation}\n{context}\nAnswer: {answer}\nReply in JSON."


@pytest.fixture
def sealed(root, server, stamp):
    judge_file(root, "j", server, concurrency=2)
    live_volume(root, top="cap_usd = 5", intake='prompt = "own"')
    (root / "resources/prompts").mkdir()
    (root / "resources/prompts/own.txt").write_text(TEMPLATE)
    stamp("seal", "v", *WHO)


def exploratory(workspace, judge="new"):
    return score(workspace).of(judge, "outcome").exploratory


def test_an_unsealed_volume_that_is_not_exploratory_makes_no_call(root, server, stamp):
    judge_file(root, "j", server, kind="ollama", own_hardware=True, context_tokens=300)
    live_volume(root, top="cap_usd = 5")
    assert "stamp seal v" in stamp("run", "v", status=2).err
    stamp("check", "v")
    assert server.calls == server.lookups == []


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("assets/v/volume.toml", "[intake]", "[intake]\nmin_items = 2", "intake.min_items was not set, and is now 2"),
        ("assets/v/draws.csv", "<4> is fine", "<4> is good", "draw 'v-00004' was changed"),
        ("assets/v/labels.csv", "v-00003,ref,FAIL", "v-00003,ref,PASS", "ref's label of draw 'v-00003' was changed"),
        ("assets/v/labels.csv", "v-00003,ref,FAIL,\n", "", "ref's label of draw 'v-00003' was removed"),
        ("resources/prompts/own.txt", "Reply", "Be kind. Reply", "prompt/own was changed"),
        ("resources/judges/j.toml", "test/j", "test/k", 'judge j: model was "test/j", and is now "test/k"'),
    ],
)
def test_a_change_is_refused_by_name_until_it_is_amended(sealed, root, server, stamp, file, old, new, said):
    edit(root / file, old, new)
    assert said in stamp("run", "v", status=2).err
    assert not server.calls
    amended = stamp("amend", "v", *SIGNED_OFF).out
    assert "Amendment 1 by tester" in amended
    assert "v-0000" not in amended
    stamp("check", "v")


def test_the_cap_concurrency_row_order_and_spelled_out_defaults_are_outside_the_seal(sealed, root, stamp):
    edit(root / "assets/v/volume.toml", "cap_usd = 5", "# More.\ncap_usd = 9\nhalt_at = 0.5")
    edit(root / "assets/v/volume.toml", "[intake]", "[labelling]\n[intake]\nmin_items = 5")
    edit(root / "resources/judges/j.toml", "concurrency = 2", "concurrency = 3")
    for table in ("draws", "labels"):
        header, *rows = (path := root / f"assets/v/{table}.csv").read_text().splitlines()
        path.write_text("\n".join([header, *reversed(rows)]), encoding="utf-8-sig")
    stamp("check", "v")
    assert "Nothing that" in stamp("amend", "v", *SIGNED_OFF, status=2).err


def test_a_seal_keeps_the_built_in_prompt_through_an_upgrade(root, workspace, server, stamp, monkeypatch):
    judge_file(root, "j", server)
    live_volume(root, top="cap_usd = 5")
    stamp("seal", "v", *WHO)
    version = prompts.LATEST["fenced"]
    monkeypatch.setitem(prompts.LATEST, "fenced", version + 1)
    edit(root / "assets/v/volume.toml", "cap_usd = 5", "cap_usd = 6")
    assert read_volume(workspace, "v").study.versions == {"prompt/fenced": version}


def test_a_volume_is_sealed_once_and_only_with_every_judges_file(root, stamp):
    recorded_volume(root, gradings=gradings("old", "new"))
    assert "not sealed" in stamp("amend", "v", *SIGNED_OFF, status=2).err
    (root / "resources/judges/new.toml").unlink()
    assert "resources/judges/new.toml" in stamp("seal", "v", *WHO, status=2).err
    judge_file(root, "new", kind="recorded")
    stamp("seal", "v", *WHO)
    assert "stamp amend" in stamp("seal", "v", *WHO, status=2).err


@pytest.mark.parametrize("late", ["labels", "gradings"])
def test_a_planned_table_may_arrive_and_is_then_frozen(root, workspace, stamp, late):
    tables = {"labels": labels(), "gradings": gradings("old", "new")}
    folder = recorded_volume(root, **{name: rows for name, rows in tables.items() if name != late})
    stamp("seal", "v", *WHO)
    write_csv(folder / f"{late}.csv", tables[late][:-1])
    assert not exploratory(workspace)
    write_csv(folder / f"{late}.csv", tables[late])
    assert "'d19' was added" in stamp("check", "v", status=2).err
    write_csv(folder / f"{late}.csv", [tables[late][0] | {"verdict": "PASS"}, *tables[late][1:-1]])
    assert "'d00' was changed" in stamp("check", "v", status=2).err
    assert "stay exploratory" in stamp("amend", "v", *SIGNED_OFF).out
    assert exploratory(workspace)


def test_a_probability_of_zero_is_not_a_blank(root, stamp):
    folder = recorded_volume(root, gradings=[row | {"probability": "0"} for row in gradings("old", "new")])
    stamp("seal", "v", *WHO)
    edit(folder / "gradings.csv", "d00,new,FAIL,0", "d00,new,FAIL,")
    assert "new's recorded grading of draw 'd00' was changed" in stamp("check", "v", status=2).err


def test_a_new_title_costs_nothing_and_buys_no_more_labels(root, workspace, stamp):
    folder = recorded_volume(root, more="[labelling]\nround_size = 18", gradings=gradings("old", "new"))
    stamp("seal", "v", *WHO)
    for n in (10, 18):
        write_csv(folder / "labels.csv", labels(ids=IDS[:n]))
        assert not exploratory(workspace)
    edit(folder / "volume.toml", "First", "Second")
    stamp("amend", "v", *SIGNED_OFF)
    assert not exploratory(workspace)
    write_csv(folder / "labels.csv", labels())
    assert "'d18' was added" in stamp("check", "v", status=2).err


def test_rounds_may_arrive_up_to_the_sealed_size(root, workspace, stamp):
    text_volume(root, plan="[labelling]\nround_size = 20\n")
    judge_file(root, "strict-judge", kind="recorded")
    stamp("seal", "v", *WHO)

    def label_a_round(size):
        draw_round(workspace, read_volume(workspace, "v", to_label=True), size, set())
        label(workspace, "ref")

    for _ in range(2):  # The second changes the first one's chances of selection.
        label_a_round(10)
        assert not exploratory(workspace, "strict-judge")
    label_a_round(2)
    assert "was added" in stamp("check", "v", status=2).err


def test_the_labels_of_an_unfinished_round_are_in_hand(root, workspace, stamp):
    text_volume(root)
    judge_file(root, "strict-judge", kind="recorded")
    draw_round(workspace, read_volume(workspace, "v", to_label=True), 20, set())
    label(workspace, "ref", most=19)
    assert "19 labels" in stamp("seal", "v", *WHO).out
    label(workspace, "ref")
    assert exploratory(workspace, "strict-judge")


def test_taking_the_labels_away_to_seal_does_not_make_a_result_new(root, workspace, stamp):
    folder = recorded_volume(root, labels=labels(), gradings=gradings("old", "new"))
    score(workspace)
    (folder / "labels.csv").unlink()
    stamp("seal", "v", *WHO)
    write_csv(folder / "labels.csv", labels())
    assert exploratory(workspace)


@pytest.mark.parametrize(("model", "known"), [("test/new", True), ("test/another", False)])
def test_an_amendment_may_bring_a_new_candidate_but_not_an_old_one_renamed(root, workspace, stamp, model, known):
    folder = recorded_volume(root, labels=labels())
    stamp("seal", "v", *WHO)
    write_csv(folder / "gradings.csv", gradings("old", "new"))
    score(workspace)
    judge_file(root, "next", kind="recorded", model=model)
    recorded_volume(root, candidates=["next"], gradings=gradings("old"))
    stamp("amend", "v", *SIGNED_OFF)
    write_csv(folder / "gradings.csv", gradings("old", "next"))
    assert exploratory(workspace, "next") is known


def test_a_sealed_plan_that_says_exploratory_stays_so(root, workspace, stamp):
    folder = recorded_volume(root, labels=labels())
    edit(folder / "volume.toml", "title", "exploratory = true\ntitle")
    stamp("seal", "v", *WHO)
    write_csv(folder / "gradings.csv", gradings("old", "new"))
    assert exploratory(workspace)
    edit(folder / "volume.toml", "exploratory = true", "")
    stamp("amend", "v", *SIGNED_OFF)
    assert exploratory(workspace)


def test_a_damaged_record_of_what_was_seen_is_named(stamp, root):
    write_volume(root, "v", draws="draw_id,item_id\na,a\n")
    (root / "record/seen").mkdir(parents=True)
    (root / "record/seen/v.jsonl").write_text('{"format": 1, "labels": "many"}\n')
    assert "record/seen/v.jsonl: an entry is damaged" in stamp("seal", "v", "--by", "me", status=2).err
