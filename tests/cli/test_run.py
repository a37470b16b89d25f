import json
import random
import shutil

import pytest

from tests.support import SHARED, figures_of, needs_shared, small_volume, write_volume

# Protocol STAMP, The Calibration Vol 003: caught, false FAILs, balanced accuracy, interval, AC1, kappa, missed tests.
FIRST_TWO = ["caught_half", "beats_always_pass"]
PUBLISHED = {
    "always-pass": (0, 0, 0.500, (0.5, 0.5), 0.871, 0.000, FIRST_TWO),
    "J-A": (7, 16, 0.746, (0.594, 0.887), 0.685, 0.314, []),
    "J-B": (6, 18, 0.683, (0.555, 0.873), 0.631, 0.228, []),
    "J-C": (5, 16, 0.646, (0.491, 0.806), 0.659, 0.198, ["beats_always_pass"]),
    "Jev": (3, 4, 0.624, (0.482, 0.858), 0.846, 0.285, FIRST_TWO),
    "Laya": (0, 6, 0.461, (0.416, 0.494), 0.779, -0.094, FIRST_TWO),
}


def test_vol003_gives_the_published_figures(finished_vol003):
    printed = (finished_vol003 / "printed.txt").read_text()
    figures = figures_of(finished_vol003, "vol003")
    for judge, (caught, false_fails, accuracy, interval, ac1, kappa, missed) in PUBLISHED.items():
        of = {name.rpartition("/")[2]: one for name, one in figures.items() if name.startswith(f"intake/{judge}/")}
        assert [(of[n]["value"], of[n]["n"]) for n in ("caught", "false_fails")] == [(caught, 10), (false_fails, 77)]
        assert [round(of[name]["value"], 3) for name in ("balanced_accuracy", "ac1", "kappa")] == [accuracy, ac1, kappa]
        assert (of["balanced_accuracy"]["low"], of["balanced_accuracy"]["high"]) == pytest.approx(interval, abs=0.01)
        assert [test for test in (*FIRST_TWO, "agreement") if of[test]["value"] is not True] == missed
        assert of["outcome"]["value"] == ("failed" if missed else "passed")
        assert f"{accuracy:.3f}" in printed
    assert round(figures["panel/ac1"]["value"], 3) == 0.875
    for judge, ac1 in {"Jev": 0.745, "Laya": 0.745, "always-pass": 0.700}.items():
        panel = figures[f"intake/{judge}/panel_ac1"]
        assert (round(panel["value"], 3), panel["n"], panel["splits"]) == (ac1, 80, 7)
    assert figures["intake/Laya/cut"]["value"] == 5
    assert all(one["exploratory"] for one in figures.values())
    assert "Lawrence Ho" in (finished_vol003 / "reports/vol003/index.html").read_text()


def test_shuffling_rows_and_adding_a_judge_change_no_figure(stamp, root, vol003, finished_vol003):
    before = figures_of(finished_vol003, "vol003")
    shutil.copytree(finished_vol003 / "resources", root / "resources", dirs_exist_ok=True)
    for table in vol003.glob("*.csv"):
        header, *rows = table.read_text().splitlines()
        rows += [row.replace(",Jev,", ",Added,") for row in rows if ",Jev," in row]
        random.Random(1).shuffle(rows)
        table.write_text("\n".join([header, *rows]) + "\n")
    plan = vol003 / "volume.toml"
    plan.write_text(plan.read_text().replace('["Jev", ', '["Added", "Jev", '))
    stamp("run")
    after = figures_of(root, "vol003")
    for one in (*before.values(), *after.values()):  # More pairs call for a larger correction.
        one |= {"p_holm": None, "shown": None}
    assert {name: after[name] for name in before} == before
    assert after["intake/Added/balanced_accuracy"] == before["intake/Jev/balanced_accuracy"]


def run_shared(stamp, root, name, reference):
    folder = write_volume(root, name, plan=f'[intake]\nreference = "{reference}"\n')
    for table in (SHARED / name).glob("*.csv"):
        shutil.copyfile(table, folder / table.name)
    stamp("run", name)
    return figures_of(root, name)


@needs_shared
def test_nq301_gives_its_reference_figures(stamp, root):
    figures = run_shared(stamp, root, "nq301", "gold")
    for judge, counts, accuracy, interval, ac1 in [
        ("gpt-4", [2, 583, 137], 0.8498, (0.826, 0.873), 0.6975),
        ("text-davinci-003", [0, 581, 149], 0.8397, (0.815, 0.863), 0.6762),
        ("bem", [0, 602, 217], 0.8136, (0.786, 0.840), 0.6121),
    ]:
        assert [figures[f"intake/{judge}/{name}"]["value"] for name in ("unusable", "caught", "false_fails")] == counts
        ours = figures[f"intake/{judge}/balanced_accuracy"]
        assert (round(ours["value"], 4), round(figures[f"intake/{judge}/ac1"]["value"], 4)) == (accuracy, ac1)
        assert (ours["low"], ours["high"]) == pytest.approx(interval, abs=0.002)


@needs_shared
def test_invented_references_gives_its_reference_figures(stamp, root):
    figures = run_shared(stamp, root, "invented-references", "expert_A")
    for judge, expected in {
        "bing-search": [0.989, 0.980],
        "gpt-4-direct-1": [0.908, 0.822],
        "gpt-4-direct-2": [0.824, 0.697],
        "gpt-4-direct-3": [0.808, 0.600],
        "gpt-4-indirect": [0.851, 0.729],
    }.items():
        assert [round(figures[f"intake/{judge}/{n}"]["value"], 3) for n in ("balanced_accuracy", "ac1")] == expected


def test_bad_input_is_listed_whole_and_earlier_results_stay(stamp, root):
    folder = small_volume(root, "v")
    stamp("run")
    kept = [*(root / "reports").rglob("*.*"), *(root / ".stamp/warehouse").rglob("*.parquet")]
    before = [path.read_bytes() for path in kept]
    write_volume(
        root,
        "v",
        plan="title = 'x'\nsead = 1\n",
        draws=(folder / "draws.csv").read_text() + "d03,again\n",
        labels="draw_id,labeller,verdict\nd00,ref,MAYBE\nnope,ref,PASS\n",
        gradings="draw_id,jugde,verdict\nd00,sharp,PASS\n",
    )
    said = stamp("run", status=2).err
    assert said.startswith("5 problems:")
    assert "volume.toml, line 2: 'sead' is not a known key. Did you mean 'seed'?" in said
    assert "draws.csv, rows 5, 22: draw_id 'd03' is repeated. Give each draw its own id." in said
    assert "labels.csv, row 2: column 'verdict': 'MAYBE' is not PASS or FAIL. Correct it" in said
    assert "labels.csv, row 3: no draw has the id 'nope'. Correct the id" in said
    assert "gradings.csv, row 1: there is no 'judge' column. Did you mean 'jugde'?" in said
    assert [path.read_bytes() for path in kept] == before


def test_a_bad_volume_does_not_hold_up_a_good_one(stamp, root):
    write_volume(root, "bad", draws="id\n1\n")
    small_volume(root, "good")
    assert "assets/bad/draws.csv" in stamp("run", status=2).err
    assert figures_of(root, "good")["intake/sharp/caught"]["value"] == 7


def test_draws_alone_make_a_volume_even_under_a_path_with_brackets(stamp, root, monkeypatch):
    root /= "work [2]"
    monkeypatch.setenv("STAMP_WORKSPACE", str(root))
    write_volume(root, "2026-10-05", draws="draw_id\n007\n7\n")
    assert "each draw counts as its own item" in stamp("run", "assets/2026-10-05/").out
    document = json.loads((root / "reports/2026-10-05/figures.json").read_text())
    assert (document["format"], document["volume"], document["complete"]) == (1, "2026-10-05", True)
    assert document["figures"]["labels/labelled"]["n"] == 2


def test_the_workspace_can_be_named_from_elsewhere_and_a_misspelt_volume_is_suggested(stamp, root, monkeypatch):
    small_volume(root, "winter")
    monkeypatch.chdir(root.parent)
    assert "stamp init" in stamp("run", status=2).err
    monkeypatch.setenv("STAMP_WORKSPACE", str(root))
    assert "Did you mean 'winter'?" in stamp("run", "wintr", status=2).err


def test_an_unchanged_volume_is_not_run_again_and_the_gate_fails_a_judge_that_does_not_pass(stamp, root):
    labels = small_volume(root, "v") / "labels.csv"
    assert "Did you mean 'sharp'?" in stamp("run", "--require", "shrap", status=2).err
    assert not (root / "reports").exists()
    first = stamp("run", "--require", "sharp").out
    made = (root / "reports/v/index.html").stat().st_mtime_ns
    labels.touch()
    assert stamp("run").out == first
    assert (root / "reports/v/index.html").stat().st_mtime_ns == made
    labels.write_text(labels.read_text().replace("PASS", "FAIL"))
    assert "its outcome is undecided" in stamp("run", "--require", "sharp", status=1).err
