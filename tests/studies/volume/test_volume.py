import pytest

from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from tests.support import small_volume, write_volume

DRAWS = "draw_id,item_id\na,1\nb,1\nc,2\n"
LABELS = "draw_id,labeller,verdict"
GRADINGS = "draw_id,judge,verdict"


def read(workspace, **files):
    write_volume(workspace.root, "v", **({"draws": DRAWS} | files))
    return read_volume(workspace, "v")


def test_headers_verdicts_and_numbers_are_read_as_people_type_them(workspace):
    volume = read(
        workspace,
        draws="\ufeffDraw ID,Reviewer's note\n007,kept\n",
        gradings="DRAW_ID; Judge ;Verdict;Probability;Truncated\n007;j; Fail ;0,75;Yes\n",
    )
    assert volume.draws["Reviewer's note"].tolist() == ["kept"]
    columns = ["draw_id", "verdict", "repeat", "probability", "truncated"]
    assert volume.gradings[columns].to_numpy().tolist() == [["007", "FAIL", 0, 0.75, True]]


def test_draws_with_one_question_share_an_item(workspace):
    items = read(workspace, draws="draw_id,question\na,Why?\nb,How?\nc, Why? \n").draws["item_id"]
    assert items[0] == items[2] != items[1]


def test_one_held_out_draw_holds_out_its_item(workspace):
    draws = read(workspace, draws="draw_id,item_id,Held Out\na,1,TRUE\nb,1,no\nc,2,\n").draws
    assert draws["held_out"].tolist() == [True, True, False]


def test_without_a_plan_every_judge_is_a_candidate_and_the_lone_labeller_decides(workspace):
    small_volume(workspace.root, "v")
    study = read_volume(workspace, "v").study
    assert (study.seated, study.candidates, study.reference) == ((), ("sharp",), "ref")


def test_a_plans_keys_and_choices_may_be_in_any_letter_case(workspace):
    plan = read(workspace, plan='\ufeffSeed = 5\r\n[Intake]\r\ncut-draws = "Included"\r\n').study.plan
    assert (plan.seed, plan.intake.cut_draws) == (5, "included")


@pytest.mark.parametrize("typed", ["2026-04-03", "3 April 2026", "Apr 3, 2026", "2026/04/03", "03.04.2026"])
def test_dates_are_read_in_other_spellings(workspace, typed):
    labels = read(workspace, labels=f'{LABELS},at\na,r,PASS,"{typed}"\nb,r,PASS,25.12.2026\n').labels
    assert labels["at"].str[:10].tolist() == ["2026-04-03", "2026-12-25"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"draws": "draw_id,holdout\na,true\n"}, "'holdout' nearly spells held_out"),
        ({"draws": "draw_id,held_ot\na,true\n"}, "'held_ot' nearly spells held_out"),
        ({"draws": "draw_id,held_out\na,private\n"}, "row 2: column 'held_out': the cell is not true or false"),
        ({"draws": "draw_id,item_id\na,1\nb,\n"}, "row 3: column 'item_id': it is blank"),
        ({"draws": "draw_id,Draw ID\na,b\n"}, "two 'draw_id' columns"),
        ({"draws": "draw_id,messages\na,hello\n"}, "not a JSON list of turns"),
        ({"draws": "draw_id\n"}, "a header and no rows"),
        ({"labels": f"{LABELS}\na,r,PASS\na,r,FAIL\n"}, "rows 2, 3: draw_id 'a', labeller 'r' is repeated"),
        ({"labels": f"{LABELS}\na,r,PASS\na,s,FAIL\n"}, "nothing says who decides"),
        ({"labels": f"{LABELS}\na,r,1\n"}, r"nothing says whether '1' means PASS or FAIL.*\[tables.labels\]"),
        ({"labels": f"{LABELS},at\na,r,PASS,03/04/2026\n"}, "day or the month first. Set date_order"),
        ({"labels": f"{LABELS},at\na,r,PASS,April\n"}, "not a whole date"),
        ({"labels": f"{LABELS},selection_probability\na,r,PASS,0\n"}, "no chance of selection"),
        ({"labels": f"{LABELS},selection_probability\na,r,PASS,.5\nb,r,PASS,\n"}, "row 3: this labeller's other"),
        ({"gradings": f"{GRADINGS}\na,j,PASS\nb,J,PASS\n"}, "differ only in letter case"),
        ({"gradings": f"{GRADINGS}\na,x|y,PASS\n"}, "can't be a name"),
        ({"gradings": f"{GRADINGS}\na,always-pass,PASS\n"}, "keeps for its own rows"),
        ({"gradings": f"{GRADINGS},repeat\na,j,PASS,1\n"}, "has no repeat 0"),
        ({"gradings": f"{GRADINGS},probability\na,j,PASS,1.7\n"}, "not a probability"),
        ({"plan": '[judges]\nseated = ["ghost"]\n'}, "judge 'ghost' has no recorded verdict"),
        ({"plan": '[judges]\nseated = ["j"]\ncandidates = ["j"]\n'}, "named twice"),
        ({"plan": "[intake]\nagreement_floor = 0.2\n"}, "needs an agreement_floor_reason"),
        ({"plan": "[intake]\nrefrence = 'x'\n"}, "line 2: 'intake.refrence' is not a known key. Did you mean"),
        ({"plan": "seed = -1\n"}, "line 1: seed is '-1'"),
        ({"plan": "[judges]\ncandidates = {j = 1}\n"}, "line 2: judges.candidates is .* should be a list"),
        ({"plan": "title = \u201cx\u201d\n"}, "straight quotation marks"),
    ],
)
def test_bad_input_is_refused_with_its_cause(workspace, files, message):
    with pytest.raises(InputError, match=message):
        read(workspace, **files)


def test_two_files_for_one_table_are_refused_and_a_misnamed_one_is_pointed_out(workspace):
    assert "Did you mean 'labels'?" in read(workspace, label=LABELS).study.warnings[0]
    (workspace.assets / "v/draws.tsv").write_text(DRAWS)
    with pytest.raises(InputError, match="only one can be the draws"):
        read_volume(workspace, "v")
