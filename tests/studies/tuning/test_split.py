"""Dev and test items: what is seen before the seal, and what decides after it."""

import json
import re

import dagster as dg
import pytest

import stamp_dagster
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.pipeline import read_volume
from tests.studies.intake.builders import SIGNED_OFF, WHO
from tests.studies.labelling.builders import label, text_volume
from tests.studies.tuning.builders import (
    DEV_DRAWS,
    DRAWS,
    OPEN,
    PRIVATE,
    UNSEEN,
    draw_in,
    recorded,
    split_volume,
    tuned,
)
from tests.support import edit, figures_of, judge_file, write_volume

BY_SHARE = "[split]\ndev = 0.4\n"
ATTACK = '[attack]\nsample = 3\njudges = ["j"]\nlines = ["note"]\nprompts = ["fenced"]\n[screen]\njudge = "j"\n'


def text_under(*folders):
    return "".join(path.read_text("latin-1") for one in folders for path in one.rglob("*") if path.is_file())


def test_no_test_item_is_sent_or_shown_until_the_seal_and_then_they_alone_decide(stamp, root, workspace, server):
    plan = split_volume(root, server, more=ATTACK) / "volume.toml"
    edit(plan, "steadiness_draws = 0", "steadiness_draws = 3\nsteadiness_repeats = 2")
    write_volume(root, "v", gradings=recorded("old"))
    judge_file(root, "old", kind="recorded")
    said = [tuned(stamp, "--examples", 2), tuned(stamp, "--method", "rewrite"), stamp("tune", "v", "j")]
    edit(plan, 'candidates = ["j"]', 'candidates = ["j", "j-v2", "old"]')
    said += [
        stamp("check", "v"),
        stamp("run", "v"),
        stamp("tune", "v", "old"),
        stamp("label", "plan", "v", "--judge", "j"),
    ]
    said += [stamp("compare", "v", "j-v2", other, form) for other in ("j", "old") for form in ("--full", "--json")]
    said += [
        stamp("explain", "v", f"dev/{name}", "--json") for name in ("intake/old/caught", "compare/j/j-v2/only_b_right")
    ]
    said += [stamp("export", "v"), stamp("budget")]
    with open_instance(workspace) as instance:
        events = "".join(
            dg.serialize_value(one) for run in instance.get_runs() for one in instance.all_logs(run.run_id)
        )
    places = {
        "requests": json.dumps([call.body for call in server.calls + server.lookups]),
        "printed": str(said),
        "previews": events,
        "reports": text_under(root / "reports"),
        "tuned prompts": text_under(root / "resources"),
    }
    assert [place for place, text in places.items() if OPEN not in text or UNSEEN in text] == []
    assert [place for place, text in places.items() if PRIVATE in text] == ["requests"]
    figures = figures_of(root, "v")
    assert figures["dev/intake/j-v2/balanced_accuracy"]["n"] == DEV_DRAWS
    assert {one["value"] for name, one in figures.items() if name.startswith("intake/")} == {None}
    assert "sealed" in stamp("run", "v", "--require", "j-v2", status=1).err
    assert "dev" in stamp("seat", "give", "j-v2", "--volume", "v", *SIGNED_OFF, status=2).err
    assert UNSEEN in stamp("sql", "SELECT answer FROM draws").out
    assert len(stamp_dagster.load_tables("v")["draws"]) == DRAWS

    edit(plan, "exploratory = true\n", "")
    assert "The results of old were already in hand" in stamp("seal", "v", *WHO).out
    server.calls.clear()
    stamp("run", "v", "--require", "j-v2")
    assert min(map(draw_in, server.calls)) == DEV_DRAWS
    figures = figures_of(root, "v")
    assert not any(name.startswith("dev/") for name in figures)
    score = figures["intake/j-v2/balanced_accuracy"]
    assert (score["value"], score["n"], score["exploratory"]) == (1, DRAWS - DEV_DRAWS, False)
    assert figures["intake/old/balanced_accuracy"]["exploratory"]
    stamp("publish", "v", *WHO)
    assert "figures were recomputed" in stamp("verify", "v").out
    assert not re.search(f"{PRIVATE}|{OPEN}", text_under(root / "record/published"))


def sides(workspace, items, plan=BY_SHARE):
    draws = [{"draw_id": f"{item}/{n}", "item_id": item} for item in items for n in "ab"]
    write_volume(workspace.root, "v", plan=plan, draws=draws)
    return read_volume(workspace, "v").test_items


def test_a_share_goes_by_the_seed_and_the_item_so_adding_items_moves_none(workspace):
    items = [f"q{i}" for i in range(1000)]
    test = sides(workspace, items)
    assert 550 < len(test) < 650
    assert sides(workspace, reversed(items[:300])) == test.intersection(items[:300])
    assert sides(workspace, items, f"seed = 1\n{BY_SHARE}") != test


def test_a_column_may_be_in_any_case_and_mark_an_item_once(root, workspace):
    write_volume(
        root, "v", plan='[split]\ncolumn = "Data set"', draws="draw_id,item_id,data_set\n1,a, DEV\n2,a,\n3,b,Test\n"
    )
    assert read_volume(workspace, "v").test_items == {"b"}


@pytest.mark.parametrize(
    ("split", "cells", "said"),
    [
        ('column = "side"', "dev test test", "both dev and test draws"),
        ('column = "side"', "dev dev train", "is not dev or test"),
        ('column = "side"', "dev dev dev", "none of its 2 items is a test item"),
        ('column = "other"', "dev dev test", "names the column 'other'"),
        ('column = "side"\ndev = 0.4', "dev dev test", "give either a share"),
        ("dev = 40", "dev dev test", "split.dev"),
    ],
)
def test_an_unclear_split_is_refused_by_its_cause(stamp, root, split, cells, said):
    rows = [{"draw_id": n, "item_id": "aab"[n], "side": cell} for n, cell in enumerate(cells.split())]
    write_volume(root, "v", plan=f"[split]\n{split}", draws=rows)
    assert said in stamp("check", "v", status=2).err


def test_blind_labelling_covers_both_sides(stamp, root, workspace):
    text_volume(root, plan=BY_SHARE)
    stamp("label", "draw", "v", "--size", 40)
    assert len(label(workspace, "ann")) == 40
    volume = read_volume(workspace, "v")
    assert 0 < len(volume.in_use().labels) < len(volume.labels) == 40


def test_the_split_is_sealed(stamp, root, server):
    draws = split_volume(root, server, top="cap_usd = 5") / "draws.csv"
    stamp("seal", "v", *WHO)
    edit(draws, "-item-30,test", "-item-30,dev")
    assert "stamp amend" in stamp("check", "v", status=2).err


def test_a_third_version_on_the_roster_is_warned_of(stamp, root, server):
    plan = split_volume(root, server) / "volume.toml"
    for name in ("k", "l"):
        judge_file(root, name, server, model="test/j")
    edit(plan, '["j"]', '["j", "k"]')
    assert "lucky" not in stamp("check", "v").out
    edit(plan, '"k"', '"k", "l"')
    assert "j, k and l are versions of one judge" in stamp("check", "v").out


def test_a_dev_draw_that_is_copied_in_the_test_is_warned_of_and_is_no_example(stamp, root, server):
    draws = split_volume(root, server) / "draws.csv"
    assert "same text" not in stamp("check", "v").out
    copies = [
        f"copy-{row.replace('-item-', '-copy-').replace(',dev,', ',test,')}" for row in draws.read_text().splitlines()
    ]
    draws.write_text(draws.read_text() + "\n".join(copies[1 : 1 + DEV_DRAWS]))
    assert f"the same text as {DEV_DRAWS} dev draws" in stamp("check", "v").out
    assert "No dev draw can be an example" in tuned(stamp)["note"]
