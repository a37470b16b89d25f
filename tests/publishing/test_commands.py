"""What the commands refuse, and what they say when a source has changed."""

import json
import shlex
import shutil
from pathlib import Path

import dagster as dg
import pytest

from stamp_dagster.automation.instance import open_instance
from stamp_dagster.automation.stale_sensor import STALE, stale_sensor
from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from stamp_dagster.publishing import verify
from stamp_dagster.publishing.arithmetic import evaluate
from stamp_dagster.resources.workspace import WorkspaceResource
from stamp_dagster.warehouse.changes import changed_sources
from tests.publishing.builders import rewrite, rewrite_manifest
from tests.report.builders import downloads, soup
from tests.studies.labelling.builders import label, text_volume
from tests.support import edit, judge_file, live_volume, small_volume

SCORE = "intake/sharp/balanced_accuracy"


def test_a_volume_is_explained_goes_stale_and_is_published_once(stamp, root, workspace):
    folder = small_volume(root, "v", plan='[judges]\nseated = ["sharp"]\n[intake]\nagreement_floor = 0.99\n')
    (folder / "volume.toml").write_text((folder / "volume.toml").read_text() + 'agreement_floor_reason = "Strict."')
    assert "stamp run v" in stamp("explain", "v", SCORE, status=2).err
    assert "stamp run v" in stamp("publish", "v", "--by", "ann", status=2).err
    stamp("run")
    short = stamp("explain", "assets/v/", SCORE).out
    for expected in ("(7 / 8 + 12 / 12) / 2 = 0.9375", "seed 20261005", "20 draws on 20 items", "assets/v/labels.csv"):
        assert expected in short
    assert "d07" not in short
    assert 'draw_id="d07" item_id="d07" held_out=false label="FAIL"' in stamp("explain", "v", SCORE, "--full").out
    assert f"Did you mean {SCORE!r}" in stamp("explain", "v", "intake/Sharp/balanced_acuracy", status=2).err
    assert f"{SCORE} = 0.938" in stamp("explain", "v").out

    with open_instance(workspace) as instance:
        context = dg.build_sensor_context(instance, resources={"workspace": WorkspaceResource(root=str(root))})

        def is_mark(event):
            return isinstance(event, dg.AssetObservation) and event.asset_key.path == ["figures"]

        def marks():
            result = stale_sensor(context)
            context.update_cursor(result.cursor)
            return [(event.partition, event.metadata[STALE].value) for event in result.asset_events if is_mark(event)]

        assert marks() == []
        original = (folder / "labels.csv").read_bytes()
        edit(folder / "labels.csv", "d00,ref,FAIL", "d00,ref,PASS")
        assert marks() == [("v", "Yes: assets/v/labels.csv has changed. Materialise the volume again.")]
        assert marks() == []
        assert "STALE: assets/v/labels.csv has changed" in stamp("explain", "v", SCORE).out
        assert json.loads(stamp("explain", "v", SCORE, "--json").out)["stale"] is True
        assert "stale: assets/v/labels.csv has changed" in stamp("publish", "v", "--by", "ann", status=2).err
        (folder / "labels.csv").write_bytes(original)
        assert marks() == [("v", "No: the sources are as they were.")]

    assert "stamp seat keep sharp --volume v" in stamp("publish", "v", "--by", "ann", status=2).err
    assert "not published" in stamp("verify", "v", status=2).err
    stamp("seat", "keep", "sharp", "--volume", "v", "--by", "ann", "--why", "The floor was too high.")
    digest = stamp("publish", "v", "--by", "ann").out.split("digest is ")[1][:64]
    published = root / "record/published/v"
    assert "The floor was too high." in (published / "index.html").read_text()
    assert digest in stamp("verify", "v").out
    assert "already published" in stamp("publish", "v", "--by", "ann", status=2).err

    stamp("correct", "v", "--by", "ann", "--subject", "d00", "--what", "Its label is in doubt.", "--kind", "change")
    stamp("correct", "--by", "bo", "--subject", "d00", "--what", "It stands.", "--status", "closed")
    assert stamp("correct").out.splitlines()[1].endswith("change  v  d00  It stands.  closed  bo")
    stamp("correct", "--by", "bo", "--subject", "d00", "--what", "A last word.")
    for said in (stamp("verify", "v"), stamp("verify", published), stamp("explain", "v", SCORE)):
        assert "- 'd00' is 'closed' (change, " in said.out
    assert "It stands." in (root / "reports/index.html").read_text()
    assert "--what" in stamp("correct", "v", "--by", "ann", "--subject", "x", status=2).err
    assert "no volume 'w'" in stamp("correct", "w", "--by", "a", "--subject", "x", "--what", "y", status=2).err
    assert digest in stamp("verify", published / "manifest.json").out

    shutil.rmtree(root / ".stamp")
    assert "Its rows can't be listed" in stamp("explain", "v", SCORE).out
    rewrite(published, "README.md", lambda data: data + b"More.")
    assert "record/publications.jsonl" in stamp("verify", "v", status=1).err


def test_a_copy_of_a_bundle_speaks_for_itself_and_its_commands_work_in_it(stamp, root, tmp_path, monkeypatch):
    small_volume(root, "v")
    stamp("run")
    stamp("publish", "v", "--by", "ann")
    copy = shutil.copytree(root / "record/published/v", tmp_path / "elsewhere/a copy")
    assert "The register has no correction" in stamp("verify", copy).out
    stamp("correct", "v", "--by", "ann", "--subject", "A label", "--what", "It was wrong.")
    assert "'A label' is 'open'" in stamp("verify", copy).out  # This workspace published it.

    monkeypatch.chdir(copy)
    page = soup((copy / "index.html").read_text())
    day = json.loads((copy / "manifest.json").read_text())["published_at"][:10]
    assert f"Published by ann on {day}" in page.header.text and not page.select(".typed")
    commands = [page.select_one("#checking pre").text, page.find(id=SCORE)("pre")[-1].text, "stamp export v"]
    verified, explained, exported = (stamp(*shlex.split(one)[1:]).out for one in commands)
    assert "verifies: v" in verified and "Later corrections are not known here" in verified
    assert f"{SCORE} = 0.938" in explained and "Later corrections are not known here" in explained
    written = {path.name: path.read_bytes().decode() for path in (copy.parent / "a copy-exports").iterdir()}
    assert written == downloads(page) and "a copy-exports" in exported
    assert "another folder" in stamp("export", ".", "--to", "here", status=2).err

    register = shutil.copy(root / "record/corrections.jsonl", copy.parent)
    assert "'A label' is 'open'" in stamp("verify", ".").out
    assert json.loads(stamp("explain", ".", SCORE, "--json").out)["corrections"][0]["subject"] == "A label"
    Path(register).write_text('{"format": 1}\n')
    assert "register of corrections can't be read" in stamp("verify", ".").out
    rewrite_manifest(copy, by="someone else")
    assert "index.html: its text is not what" in stamp("verify", ".", status=1).err


def test_a_later_release_with_one_more_figure_still_verifies_the_bundle(stamp, root, monkeypatch):
    small_volume(root, "v")
    stamp("run")
    stamp("publish", "v", "--by", "ann")
    recompute = verify.recompute

    def with_one_more(*arguments):
        figures = recompute(*arguments)
        return figures | {"intake/sharp/new": figures[SCORE]}

    monkeypatch.setattr(verify, "recompute", with_one_more)
    assert "intake/sharp/new is missing" in stamp("verify", "v", status=1).err
    monkeypatch.setattr(verify, "__version__", "99.0")
    assert "It lacks 1 that this release computes" in stamp("verify", "v").out


def test_a_halted_volume_and_a_pasted_key_are_not_published(stamp, root, server, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "sk-pasted-into-an-answer")
    judge_file(root, "j", server, api_key_env="TEST_KEY")
    top = "exploratory = true\ncap_usd = 0.001"
    folder = live_volume(root, top=top, draw=lambda i: {"category": "sk-pasted-into-an-answer"})
    stamp("run", status=3)
    assert "stopped early" in stamp("publish", "v", "--by", "ann", status=2).err
    edit(folder / "volume.toml", "0.001", "5")
    stamp("run")
    refusal = stamp("publish", "v", "--by", "ann", status=2).err
    assert "TEST_KEY would be published in data/draws.jsonl" in refusal
    assert "sk-pasted" not in refusal
    assert not list((root / "record").glob("*publish*/*"))


def test_any_kind_of_source_can_make_a_figure_stale(stamp, root, workspace):
    folder = text_volume(root, plan="[labelling]\nround_size = 12")
    judge_file(root, "strict-judge", kind="recorded")
    then = read_volume(workspace, "v").study.sources
    stamp("seal", "v", "--by", "ann")
    stamp("label", "draw", "v")
    label(workspace, "ann")
    assert changed_sources(workspace, "v", then) == {"record/labels/v": "is new", "record/seals/v.jsonl": "is new"}
    then = read_volume(workspace, "v").study.sources
    assert changed_sources(workspace, "v", then) == {}
    edit(folder / "gradings.csv", "FAIL", "PASS")  # Against the seal.
    assert changed_sources(workspace, "v", then) == {"assets/v/gradings.csv": "has changed"}
    (folder / "draws.csv").unlink()  # Now it can't be read at all.
    assert changed_sources(workspace, "v", then) == {
        "assets/v/draws.csv": "is gone",
        "assets/v/gradings.csv": "has changed",
    }


@pytest.mark.parametrize("formula", ["open('x')", "(1).real", "9 ** 9 ** 9", "'a' * 9", "1 / 0", "[1]", "1 +", "x"])
def test_a_formula_is_only_arithmetic(formula):
    with pytest.raises(InputError, match="not arithmetic"):
        evaluate(formula)
