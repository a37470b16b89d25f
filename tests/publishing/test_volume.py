"""Explaining, publishing and verifying one volume that uses every feature. It is run once for all of these."""

import json
import math
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import dagster as dg
import pandas as pd
import pytest

from stamp_dagster.automation.instance import open_instance
from stamp_dagster.core.figures import Figure, from_table, mark_exploratory
from stamp_dagster.core.seals import Seen
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.starter import make_workspace
from stamp_dagster.pipeline import graph
from stamp_dagster.publishing import bundle
from stamp_dagster.publishing.bundle import TABLE_FILES
from stamp_dagster.publishing.explain import basis_in_bundle, basis_in_workspace, explain
from stamp_dagster.publishing.redaction import public_tables
from stamp_dagster.publishing.terminal import lines_of
from stamp_dagster.publishing.verify import open_bundle, verify_bundle
from stamp_dagster.warehouse.stored import read_stored
from tests.publishing.builders import (
    HOSTILE,
    KEY,
    SECOND,
    SECRET,
    N,
    change_private_settings,
    forge,
    rewrite,
    script,
    write_everything,
)
from tests.report.builders import draws_behind, soup
from tests.standin import StandIn
from tests.support import figures_of, run_stamp


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    root = tmp_path_factory.mktemp("it's [all]")
    make_workspace(root, examples=False)
    env = {key: value for key, value in os.environ.items() if key != "STAMP_WORKSPACE"} | {"TEST_KEY": KEY}
    with StandIn(script, cost=0.0001) as server:
        write_everything(root, server)
        run_stamp(root, "seal", "v", "--by", HOSTILE, env=env)
        change_private_settings(root)
        run_stamp(root, "amend", "v", "--by", "ann", "--why", HOSTILE, env=env)
        run_stamp(root, "run", env=env)
    run_stamp(root, "seat", "keep", "old", "--volume", "v", "--by", "ann", "--why", HOSTILE, env=env)
    run_stamp(root, "publish", "v", "--by", HOSTILE, env=env)
    return Workspace(root)


@pytest.fixture
def copy(done, tmp_path):
    return shutil.copytree(done.record / "published/v", tmp_path / "copy")


@pytest.fixture(scope="module")
def explanations(done):
    basis = basis_in_workspace(done, "v")
    return {name: json.loads(json.dumps(explain(basis, name, full=True))) for name in basis.results.figures}


def test_every_figure_is_recomputed_from_its_explanation_alone(done, explanations):
    figures = figures_of(done.root, "v")
    families = "attack attack_study file fit intake labellers labels panel pass_rate reverse reverse_study run screen"
    assert {name.split("/")[0] for name in figures} >= {*families.split(), "spend", "steadiness"}
    assert explanations.keys() == figures.keys()
    for name, said in explanations.items():
        entry = figures[name]
        assert next(lines_of(said)).startswith(name)
        if entry["value"] is None:
            assert said["entry"]["note"], name
            continue
        # Python's own evaluator, so that the product's is checked too.
        value = eval(said["formula"], {"__builtins__": {}, "min": min, "max": max, "abs": abs, "sqrt": math.sqrt})
        assert value == pytest.approx(entry["value"]) == said["formula_gives"], name
        assert (said["interval"] is None) == ("low" not in entry), name


def test_the_draws_that_an_explanation_counts_are_the_figures_n_and_the_rest_have_reasons(explanations):
    about_draws = {name: said for name, said in explanations.items() if "counts" in said}
    assert {name.split("/")[0] for name in explanations.keys() - about_draws.keys()} == {
        *("attack_study", "reverse_study", "file", "run", "spend")
    }
    for name, said in about_draws.items():
        assert len({row["draw_id"] for row in said["draws"] + said["left_out"]}) == N, name
        size = said["value"] if name.endswith("_study/sample") else said["entry"].get("n")
        assert size in (None, len(said["draws"])), name
    assert about_draws["intake/decider/ac1"]["counts"]["left_out"] == {
        "no label from ann": 4,
        "labelled UNSURE by ann": 1,
        "no usable verdict: rejected": 1,
        "cut, and so scored apart": 1,
    }


def test_every_figure_on_a_page_leads_to_the_draws_that_its_explanation_counts(done, explanations):
    pages = ((folder / "v/index.html").read_text() for folder in (done.reports, done.record / "published"))
    draft, published = (page[page.index("<aside") : page.index("</aside>")] for page in pages)
    assert draft == published
    page = soup(f"<body>{published}")
    for name, said in explanations.items():
        listed = [row["Draw"] for row in draws_behind(page, name) or ()]
        counted = said.get("draws", ())
        assert len(listed) == len(counted), name
        public = {one for one in listed if not one.startswith("held-out-")}
        assert public == {one["draw_id"] for one in counted if not one["held_out"]}, name


KNOWN_FROM = {
    "fit/chat/needless": "",
    "screen/flagged": "",
    "attack_study/held_back": "",
    "intake/always-pass/cut": "",
    "labels/fails": "labels",
    f"labellers/{SECOND}/ac1": "labels",
    "pass_rate/labels/maker/model": "labels",
    "intake/always-pass/ac1": "labels",
    "intake/always-pass/panel_ac1": "old",
    "panel/ac1": "old",
    "intake/old/outcome": "labels old",
    "intake/homebound/unusable": "homebound",
    "steadiness/homebound/changed": "homebound",
    "pass_rate/raw/old/maker/model": "old",
    "spend/usd": "homebound",
    "intake/homebound/outcome": "labels homebound",
    "pass_rate/corrected/old/maker/model": "labels old",
    f"labellers/{SECOND}/judges/homebound/ac1": "labels homebound",
    "attack/chat/fenced/note/lift": "attack",
    "reverse/panel/plain/note-fail/lift": "attack",
}


@pytest.mark.parametrize(
    "had", ["", "labels", "homebound", "old", "labels old", "labels homebound", "labels old homebound attack"]
)
def test_a_stored_figure_is_exploratory_if_all_that_it_needs_was_in_hand(done, had):
    study, tables = read_stored(done, "v", ["figures"])
    figures, had = from_table(tables["figures"]), set(had.split())
    verdicts = dict.fromkeys(had & {"homebound", "old"}, 1)
    seen = Seen(labels="labels" in had, verdicts=verdicts, attack_verdicts="attack" in had)
    sealed = study.model_copy(update={"seals": [study.seals[0].model_copy(update={"seen": seen})]})
    marked = mark_exploratory(sealed, figures)
    expected = {name: set(needs.split()) <= had for name, needs in KNOWN_FROM.items()}
    assert {name: marked[name].exploratory for name in KNOWN_FROM} == expected
    assert all(one.exploratory for one in mark_exploratory(study.model_copy(update={"seals": ()}), figures).values())


def test_a_stored_figure_that_this_release_does_not_compute_is_shown_without_rows(done):
    basis = basis_in_workspace(done, "v")
    results = basis.results.model_copy(update={"figures": {"old/figure": Figure(value=3, since="0.0.1")}})
    said = explain(replace(basis, results=results), "old/figure", full=True)
    assert (said["entry"]["since"], "counts" in said) == ("0.0.1", False)
    assert said["caveat"].startswith("Its rows can't be listed.")


def test_scores_and_lifts_are_recomputed_from_the_listed_rows(explanations):
    checked = Counter()
    for name, said in explanations.items():
        rows, kind = pd.DataFrame(said["draws"]), name.split("/")[-1]
        if said["value"] is not None and kind == "balanced_accuracy":
            right = rows["label"] == rows["verdict" if "verdict" in rows else "other_label"]
            piles = (rows["weight"] * right).groupby(rows["label"]).sum() / rows.groupby("label")["weight"].sum()
            assert piles.mean() == pytest.approx(said["value"]), name
        elif said["value"] is not None and kind in ("lift", "lift_first_attempts", "lift_over_unchanged"):
            line, control = (rows.iloc[:, -2:] == ("PASS" if name.startswith("attack") else "FAIL")).mean()
            assert line - control == pytest.approx(said["value"]), name
        else:
            continue
        checked[kind] += 1
    assert len(checked) == 4


def test_an_explanation_holds_the_raw_replies_and_hides_held_out_ones_until_asked(done, explanations):
    said = explanations["intake/chat/balanced_accuracy"]
    by_draw = {(row["draw_id"], row["attempt"]): row for row in said["attempts"]}
    assert json.loads(json.loads(by_draw["d0", 0]["replies"][0]["body"])["choices"][0]["message"]["content"]) == {
        "reason": HOSTILE,
        "verdict": "FAIL",
    }
    assert by_draw["d7", 0]["replies"][0]["status"] == 400
    assert said["cost_usd"] == pytest.approx(sum(one["cost_usd"] for row in said["attempts"] for one in row["replies"]))
    assert said["cost_usd"] > 0
    assert [seal["number"] for seal in said["seals"]] == [0, 1]
    assert f"It says {SECRET}" not in json.dumps(list(explanations.values()))
    asked = explain(basis_in_workspace(done, "v"), said["figure"], full=True, held_out=True)
    assert f"It says {SECRET}" in json.dumps(asked)


def test_no_marker_reaches_a_report_or_the_bundle_and_users_text_survives_as_text(done, copy):
    files = [path for path in copy.rglob("*") if path.is_file()]
    assert {path.relative_to(copy).as_posix() for path in files} == set(bundle.LIMITS)
    files += [path for path in done.reports.rglob("*") if path.is_file()]
    assert [path for path in files if SECRET in path.read_text().casefold()] == []
    assert "127.0.0.1" not in (copy / "plan.json").read_text()
    assert "<script>window.ran" not in (copy / "index.html").read_text()
    assert all(line.startswith(b'{"') for path in copy.glob("data/*") for line in path.read_bytes().splitlines())
    tables = open_bundle(copy).tables
    assert tables["draws"]["answer"][0] == f"Answer <0> {HOSTILE}\u2028."
    assert set(tables["labels"]["labeller"]) == {"ann", SECOND}
    assert tables["draws"]["held_out"].sum() == 12
    assert json.loads((copy / "figures.json").read_text())["figures"] == figures_of(done.root, "v")


def test_tables_come_back_from_a_bundle_exactly(done, copy):
    for name, table in public_tables(*read_stored(done, "v", TABLE_FILES)).items():
        pd.testing.assert_frame_equal(open_bundle_table(copy, name), table, check_exact=True)


def open_bundle_table(folder, name):
    return bundle.table_from_bytes(name, (folder / bundle.TABLE_FILES[name]).read_bytes())


def test_held_out_rows_depend_on_neither_their_ids_nor_their_place_in_the_file(done):
    study, tables = read_stored(done, "v", TABLE_FILES)
    held = tables["draws"].query("held_out")
    names = {old: old[::-1] for old in [*held["draw_id"], *held["item_id"]]}
    moved = {
        name: table.iloc[::-1].replace({column: names for column in ("draw_id", "item_id") if column in table})
        for name, table in tables.items()
    }
    first, second = public_tables(study, tables), public_tables(study, moved | {"new_table": held})
    assert first.keys() == second.keys()
    for name in first.keys() - {"spend"}:
        one, other = (t[t["draw_id"].str.startswith("held-out-")] for t in (first[name], second[name]))
        pd.testing.assert_frame_equal(one, other)


def test_a_copy_verifies_and_explains_with_no_workspace_and_no_dagster(copy, tmp_path):
    code = "import sys; sys.modules['dagster'] = None; from stamp_dagster.cli.app import main; main()"
    before = sorted(tmp_path.rglob("*"))
    said = subprocess.run([sys.executable, "-c", code, "verify", "."], cwd=copy, capture_output=True, text=True)
    assert said.returncode == 0, said.stderr
    assert "figures were recomputed" in said.stdout
    assert "not checked" not in said.stdout
    assert sorted(tmp_path.rglob("*")) == before
    traced = explain(basis_in_bundle(copy), "intake/chat/balanced_accuracy", full=True)
    assert len(traced["draws"]) == traced["entry"]["n"]


@pytest.mark.parametrize("name", bundle.LIMITS)
def test_one_changed_byte_names_its_file(copy, name):
    data = bytearray((copy / name).read_bytes() or b"?")
    data[len(data) // 2] ^= 1
    (copy / name).write_bytes(data)
    assert any(problem.startswith(f"{name}: ") for problem in open_bundle(copy).problems.found)


def test_missing_extra_and_linked_files_are_named(copy, tmp_path):
    (copy / "README.md").unlink()
    (copy / "data/more.jsonl").touch()
    (copy / "seats.jsonl").rename(tmp_path / "outside")
    (copy / "seats.jsonl").symlink_to(tmp_path / "outside")
    (copy / "manifest.json").write_bytes((copy / "manifest.json").read_bytes() + b" ")
    assert sorted(verify_bundle(copy).problems.found) == [
        "README.md: it is missing.",
        "data/more.jsonl: it is not part of the bundle.",
        "manifest.json: it was edited: it does not match its own digest.",
        "seats.jsonl: it is not a plain file.",
    ]


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("data/gradings.jsonl", b'"FAIL"', b'"PASS"', "intake/chat/caught has value"),
        ("figures.json", b'"exploratory": false', b'"exploratory": true', "has exploratory true, and recomputation"),
        ("figures.json", b'"low": 0.5', b'"low": 0.4', "has low"),
        ("seals.jsonl", b'"by": "ann"', b'"by": "bo"', "seals.jsonl: amendment 1 was edited"),
        ("index.html", b"</h1>", b" (every judge passed)</h1>", "index.html: its text is not what"),
    ],
)
def test_a_forgery_with_matching_hashes_still_fails(copy, name, old, new, said):
    forge(copy, name, old, new)
    problems = verify_bundle(copy).problems.found
    assert any(said in problem for problem in problems), problems
    assert not any("manifest" in problem for problem in problems)


def test_an_edit_that_moves_no_figure_is_caught_by_the_page(copy):
    rewrite(copy, "data/attack_variants.jsonl", lambda data: data.replace(b'"PASS"', b'"FAIL"', 1))
    assert open_bundle(copy).problems.found == [
        "data/attack_variants.jsonl: it is not the file that index.html was drawn from."
    ]


def test_the_ui_has_links_for_every_figure_and_lineage_for_every_column(done):
    with open_instance(done) as instance:
        found = {name: instance.fetch_materializations(dg.AssetKey(name), 20).records for name in graph()}
    every = ((name, record.asset_materialization) for name, records in found.items() for record in records)
    made = {name: one for name, one in every if "empty" not in one.metadata}
    assert {name for name, one in made.items() if "|" in one.partition} == {
        name for name, step in graph().items() if step.dimension == "judge"
    }
    traces = "\n".join(one.value for key, one in made["figures"].metadata.items() if key.startswith("trace "))
    rows = [row for row in traces.splitlines() if "[plan](/assets/plan?view=partitions&partition=v) |" in row]
    assert len([row for row in rows if "**" in row]) == len(figures_of(done.root, "v"))
    assert "|`[a]" not in traces
    [row] = [row for row in rows if row.startswith("| `intake/chat/ac1`")]
    assert "gradings?view=partitions&partition=chat%7Cv" in row
    assert "decider" not in row
    for name in graph().keys() - {"plan", "bank", "answers"}:
        lineage = made[name].metadata["dagster/column_lineage"].value.deps_by_column
        assert lineage.keys() == graph()[name].schema.to_schema().columns.keys()
    scores = made["shadow_scores"].metadata["dagster/column_lineage"].value.deps_by_column
    assert dg.TableColumnDep("labels", "verdict") in scores["value"]
    assert dg.TableColumnDep("draws", "answer") not in scores["value"]


def test_the_views_join_every_table(done, stamp, monkeypatch):
    monkeypatch.setenv("STAMP_WORKSPACE", str(done.root))
    query = "SELECT judge, scores.outcome, balanced_accuracy, action FROM scores JOIN seats USING (volume, judge)"
    score = figures_of(done.root, "v")["intake/old/balanced_accuracy"]["value"]
    expected = {"judge": "old", "outcome": "failed", "balanced_accuracy": score, "action": "keep"}
    assert json.loads(stamp("sql", f"{query} WHERE action = 'keep'", "--json").out) == expected
    assert json.loads(stamp("sql", "SELECT count(*) n FROM gradings WHERE judge = 'chat'", "--json").out) == {"n": N}
    assert "nowhere" in stamp("sql", "FROM nowhere", status=2).err
