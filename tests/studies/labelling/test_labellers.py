import json
import math
import shutil

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.labelling.labellers import labeller_figures
from stamp_dagster.studies.labelling.report import tables as report
from stamp_dagster.studies.labelling.report.sentences import sentences
from stamp_dagster.studies.rates.report.sentences import about_rates
from tests.support import SHARED, WORDS, needs_shared, small_volume, write_volume

PLAN = '[intake]\nreference = "{}"\nresamples = 1000\n'


def figures_from(study, draws, labels, gradings):
    evidence = Evidence(draws, labels, gradings)
    shadow = shadow_figures(study, evidence)
    return shadow, labeller_figures(study, evidence, shadow)


def scored(workspace, name):
    volume = read_volume(workspace, name)
    shadow, own = figures_from(volume.study, volume.draws, volume.labels, volume.gradings)
    for figure_id, one in own.items():
        if one.value is not None:
            value = eval(one["formula"], {"sqrt": math.sqrt})
            assert value == pytest.approx(one.value, abs=1e-12), figure_id
            assert one["meaning"]
    return own, gather_results(volume.study, shadow | own), volume


def shared_volume(root, name, plan):
    (folder := root / "assets" / name).mkdir()
    for file in (SHARED / name).glob("*.csv"):
        shutil.copyfile(file, folder / file.name)
    (folder / "volume.toml").write_text(plan)


def lettered(root, people, judges, *, plan="", chances=None):
    """A letter per draw, and a space for no row. Two draws to an item; the first item is held out."""
    ids = [f"d{n:03}" for n in range(len(next(iter(judges.values()))))]
    draws = [
        {"draw_id": d, "item_id": n // 2, "model": f"lab/m{n % 2}", "answer": f"text {n}", "held_out": n == 0}
        for n, d in enumerate(ids)
    ]

    def marks(column, raters):
        return [
            {"draw_id": d, column: name, "verdict": WORDS[one]}
            | ({"selection_probability": chances[n]} if chances and column == "labeller" else {})
            for name, letters in raters.items()
            for n, (d, one) in enumerate(zip(ids, letters, strict=True))
            if one != " "
        ]

    plan = PLAN.format("ann") + plan
    write_volume(root, "v", plan=plan, draws=draws, labels=marks("labeller", people), gradings=marks("judge", judges))


@needs_shared
def test_the_two_annotators_of_nq301_give_the_known_agreement(root, workspace):
    shared_volume(root, "nq301", PLAN.format("annotator1"))
    figures, results, volume = scored(workspace, "nq301")
    assert figures["labellers/annotator2/ac1"].value == pytest.approx(0.7393, abs=5e-5)
    assert figures["labellers/annotator2/kappa"].value == pytest.approx(0.7347, abs=5e-5)
    assert (figures["labellers/annotator2/disputed"].value, figures["labellers/annotator2/disputed"].n) == (195, 1483)
    assert figures["labellers/gold/judges/gpt-4/balanced_accuracy"].value == pytest.approx(0.8498, abs=5e-5)
    assert not [name for name in figures if name.startswith("pass_rate/")], "no judge is seated"
    assert len(report.listing(results, vars(volume)).rows) == 200


@needs_shared
def test_the_four_experts_of_invented_references_are_scored(root, workspace):
    shared_volume(root, "invented-references", PLAN.format("expert_B"))
    figures, _, volume = scored(workspace, "invented-references")
    said = volume.labels.pivot(index="draw_id", columns="labeller", values="verdict")
    for name in ("expert_A", "expert_C", "expert_D"):
        assert figures[f"labellers/{name}/kappa"].value == pytest.approx(
            cohen_kappa_score(said["expert_B"], said[name])
        )
    assert figures["labellers/expert_A/judges/bing-search/ac1"].value == pytest.approx(0.980, abs=5e-4)


def test_the_report_tells_a_strict_judge_from_people_who_disagree(root, workspace):
    people = {"ann": "P" * 70 + "F" * 10, "bo": "F" * 20 + "P" * 49 + "U" + "F" * 10}
    judges = {"like-bo": "F" * 20 + "P" * 50 + "F" * 10, "harsh": "F" * 50 + "P" * 20 + "F" * 10, "soft": "P" * 80}
    lettered(root, people, judges, plan='[labellers.bo]\nrelation = "None"\npay = "$20 an hour"')
    figures, results, volume = scored(workspace, "v")
    findings = [figures[f"labellers/bo/judges/{judge}/strictness"].value for judge in judges]
    assert findings == ["not shown", "stricter", "more lenient"]
    assert figures["labellers/bo/judges/like-bo/false_fails_backed"].value == 1
    assert figures["labellers/bo/judges/harsh/false_fails_backed"].value == 20 / 50
    assert figures["labellers/bo/stricter_by"].value == 20 / 79
    said = " ".join(sentences(results))
    assert "bo is the stricter" in said
    assert "Stricter than both bo and ann: harsh." in said
    assert "$20 an hour" in [cell.text for cell in report.tables(results)[0].rows[1]]
    disputed = report.listing(results, vars(volume))
    assert [row[-1].text for row in disputed.rows] == ["held out"] * 2 + [f"text {n}" for n in range(2, 20)]


def test_labellers_with_no_draw_in_common_are_not_measured(root, workspace):
    lettered(root, {"ann": "PF  ", "bo": "  PF"}, {"j": "PFPF"}, plan='[judges]\nseated = "j"')
    figures, results, _ = scored(workspace, "v")
    assert figures["labellers/bo/ac1"].value is None
    assert figures["pass_rate/corrected/j/lab/m0"].value is None
    assert "can't be compared" in sentences(results)[0]
    assert len(report.tables(results)) == 4


@pytest.fixture
def enriched(root):
    """1,200 draws with a 30% FAIL rate, labelled with three times the chance where ``good`` failed them."""
    random = np.random.RandomState(0)
    failed = random.rand(1200) < 0.3
    good = failed == (random.rand(1200) < 0.95)
    chances = np.where(good, 0.3, 0.1)
    unlabelled = random.rand(1200) > chances

    def letters(marks, blank=False):
        return "".join(np.where(blank, " ", np.where(marks, "F", "P")))

    people = {"ann": letters(failed, unlabelled), "bo": letters(failed ^ (random.rand(1200) < 0.1), unlabelled)}
    judges = {"good": letters(good), "lax": "P" * 1200, "partial": letters(good, unlabelled), "trial": letters(good)}
    plan = '[judges]\nseated = ["good", "lax", "partial"]\ncandidates = ["trial"]'
    lettered(root, people, judges, plan=plan, chances=list(chances))
    return 1 - failed[::2].mean()


def test_pass_rates_are_corrected_for_seated_judges_only_and_say_when_a_judge_adds_nothing(workspace, enriched):
    figures, results, _ = scored(workspace, "v")
    good, lax, partial = (figures[f"pass_rate/corrected/{judge}/lab/m0"] for judge in ("good", "lax", "partial"))
    assert good.low < enriched < good.high
    assert (good["adds_nothing"], lax["adds_nothing"]) == (False, True)
    assert (figures["pass_rate/raw/lax/lab/m0"].value, lax.value) == (1, figures["pass_rate/labels/lab/m0"].value)
    assert "has a verdict on only" in partial.note
    assert not [name for name in figures if name.startswith("pass_rate/") and "trial" in name]
    assert "lax adds nothing to the labels alone for the pass rate of lab/m0 and lab/m1." in about_rates(results)


def test_no_rate_is_corrected_when_the_volume_holds_only_the_enriched_sample(root, workspace):
    marks = "FFPP" * 10
    lettered(root, {"ann": marks}, {"j": marks}, plan='[judges]\nseated = "j"', chances=[1, 1, 0.2, 0.2] * 10)
    figures, _, _ = scored(workspace, "v")
    assert figures["pass_rate/corrected/j/lab/m0"].value is None
    assert figures["pass_rate/labels/lab/m0"].value == pytest.approx(5 / 6)


@pytest.mark.parametrize("name", ["v", "vol003"])
def test_figures_depend_on_neither_row_order_nor_the_spelling_of_ids(workspace, enriched, vol003, name):
    figures, _, volume = scored(workspace, name)
    tables = [table.sample(frac=1, random_state=1) for table in (volume.draws, volume.labels, volume.gradings)]
    tables = [table.assign(draw_id=table["draw_id"].str[::-1]) for table in tables]
    tables[0] = tables[0].assign(item_id=tables[0]["item_id"].str[::-1], answer="")
    assert figures_from(volume.study, *tables)[1] == figures


def test_only_a_judge_that_wants_nothing_but_labels_gets_a_forecast(stamp, root, workspace, vol003):
    figures, _, _ = scored(workspace, "vol003")
    assert list(figures) == ["planner/J-C/more_labels"]
    printed = json.loads(stamp("label", "plan", "vol003", "--json", "--plot", "curve.svg").out)
    assert printed == figures["planner/J-C/more_labels"].entry()
    assert f"{printed['value'] + 87} labels" in (root / "curve.svg").read_text()
    assert "no better than always-PASS" in stamp("label", "plan", "vol003", "--judge", "Laya").out
    small_volume(root, "small")
    figures, results, volume = scored(workspace, "small")
    assert not (figures or sentences(results) or report.tables(results) or report.listing(results, vars(volume)))


def test_the_planner_takes_guesses_and_refuses_bad_ones(stamp):
    guesses = ["--fail-rate", 0.2, "--caught", 0.8, "--left-alone"]
    assert "would give an 80% chance" in stamp("label", "plan", *guesses, 0.9).out
    assert "from 0 to 1" in stamp("label", "plan", *guesses, "nan", status=2).err
    assert "all three guesses" in stamp("label", "plan", "--caught", 0.8, status=2).err
