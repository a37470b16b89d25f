"""Labels that a model has been scored on can't confirm it again."""

import shutil

import pandas as pd
import pytest

from stamp_dagster.pipeline import read_volume
from stamp_dagster.record.used_labels import draw_digests, uses_by_volume
from tests.studies.intake.builders import SIGNED_OFF, WHO
from tests.studies.tuning.builders import DEV_DRAWS, recorded, split_volume, tuned
from tests.support import edit, figures_of, judge_file, live_volume, write_volume


@pytest.fixture
def used(stamp, root, server):
    """The model of ``j`` has been scored on the dev labels of a volume that is now gone. This is its copy, unsplit."""
    old = split_volume(root, server)
    tuned(stamp, "--examples", 1)
    copy = shutil.move(old, root / "assets/copy")
    edit(root / copy / "volume.toml", '[split]\ncolumn = "split"\n', "")
    edit(root / copy / "volume.toml", "exploratory = true\n", "")
    return root / copy


def uses_at_seal(stamp, workspace, name="copy"):
    stamp("seal", name, *WHO)
    return read_volume(workspace, name).study.seals[0].used


def test_only_the_model_that_used_them_is_exploratory_under_any_name_prompt_or_ids(used, stamp, root, server):
    judge_file(root, "renamed", server, model="gateway/J", system="Be strict.", terms="private-ok")
    judge_file(root, "fresh", server, terms="private-ok")
    edit(used / "volume.toml", '["j"]', '["renamed", "fresh"]')
    edit(used / "volume.toml", "It is right.", "It is quite right.")
    for table in ("draws", "labels"):
        edit(used / f"{table}.csv", "dev-", "moved-")
    edit(used / "draws.csv", "Answer <", " Answer  <")
    server.script = lambda call: "PASS" if "is fine" in call.text else "FAIL"
    where = f"{DEV_DRAWS} draws in v"
    assert where in stamp("check", "copy").out
    assert where in stamp("seal", "copy", *WHO).out
    shutil.rmtree(root / "record/used")  # The seal has stored it.
    stamp("run", "copy")
    outcomes = {judge: figures_of(root, "copy")[f"intake/{judge}/outcome"] for judge in ("renamed", "fresh")}
    assert [(one["value"], one["exploratory"], one.get("labels_used_in")) for one in outcomes.values()] == [
        ("passed", True, ["v"]),
        ("passed", False, None),
    ]
    assert where in (root / "reports/copy/index.html").read_text()
    assert where in stamp("seat", "give", "renamed", "--volume", "copy", *SIGNED_OFF, status=2).err

    shutil.copytree(used, root / "assets/third")
    assert "72 draws in copy" in stamp("seal", "third", *WHO).out
    stamp("run", "copy")
    assert not figures_of(root, "copy")["intake/fresh/outcome"]["exploratory"]


def test_moving_used_dev_items_to_the_test_side_is_noticed(stamp, root, workspace, server):
    folder = split_volume(root, server)
    tuned(stamp, "--examples", 1)
    edit(folder / "draws.csv", "-item-5,dev", "-item-5,test")
    assert uses_at_seal(stamp, workspace, "v") == {"j": {"v": 2}}


def test_other_answers_are_fresh(used, stamp, root, workspace):
    live_volume(root, "other", top="cap_usd = 5")
    assert uses_at_seal(stamp, workspace, "other") == {}


def test_other_labels_on_another_criterion_are_fresh(used, stamp, workspace):
    edit(used / "volume.toml", "It is right.", "It is polite.")
    edit(used / "labels.csv", "1,ref,FAIL", "1,ref,PASS")
    edit(used / "labels.csv", "2,ref,PASS", "2,ref,FAIL")
    assert uses_at_seal(stamp, workspace) == {}


def test_leaving_the_labels_out_until_after_the_seal_does_not_get_round_it(used, stamp, workspace):
    (used / "labels.csv").unlink()
    assert uses_at_seal(stamp, workspace) == {"j": {"v": DEV_DRAWS}}


def test_a_judge_with_no_model_is_known_by_its_name_and_by_the_versions_tuned_from_it(stamp, root, workspace):
    folder = split_volume(root)
    write_volume(root, "v", gradings=recorded("j"))
    tuned(stamp)
    judge_file(root, "other", kind="recorded", model=None)
    edit(folder / "volume.toml", '[split]\ncolumn = "split"\n', "")
    edit(folder / "volume.toml", '["j"]', '["j-v2", "other"]')
    write_volume(root, "v", gradings=recorded("j") + recorded("other"))
    assert uses_at_seal(stamp, workspace, "v") == {"j-v2": {"v": DEV_DRAWS}}


def test_a_rerun_adds_only_the_edited_label_for_each_judge(stamp, root, workspace):
    folder = split_volume(root)
    edit(folder / "volume.toml", '["j"]', '["j", "j2"]')
    write_volume(root, "v", gradings=recorded("j") + recorded("j2"))
    stamp("run", "v")
    edit(folder / "labels.csv", "dev-1,ref,FAIL", "dev-1,ref,PASS")
    stamp("run", "v")
    uses = [(use.judge, len(use.labels)) for use in uses_by_volume(workspace)["v"]]
    assert uses == [("j", DEV_DRAWS), ("j2", DEV_DRAWS), ("j", 1), ("j2", 1)]


def test_draws_of_the_same_shape_do_not_get_each_others_hashes():
    draws = pd.DataFrame({"draw_id": ["a", "b"], "item_id": "q", "answer": ["One.", "Two."]})
    first, second = draw_digests(draws)
    assert draw_digests(draws.assign(answer=["Two.", " One."])) == [second, first]
    draw_digests(draws).clear()
    assert draw_digests(draws) == [first, second]
