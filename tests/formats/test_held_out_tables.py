"""Each way in which a table could let held-out text out, and the files like them that must still be read."""

import json

import pytest

from stamp_dagster.core.errors import InputError
from stamp_dagster.pipeline import read_volume
from tests.support import write_volume

HEAD = "draw_id,model,answer,held_out\n"
PUBLIC = "a,m,open,false\nb,m,open,false\n"
DRAWS = f"{HEAD}{PUBLIC}c,m,SECRET,true\n"
LABELS = "draw_id,labeller,verdict,note\n"
OWN_NAME = '[tables.draws.columns]\nheld_out = "Hush"'


def read(workspace, jsonl=None, **files):
    folder = write_volume(workspace.root, "v", **(files if jsonl else {"draws": DRAWS} | files))
    if jsonl:
        (folder / "draws.jsonl").write_text(jsonl)
    return read_volume(workspace, "v")


def refusal(workspace, **files):
    with pytest.raises(InputError) as refused:
        read(workspace, **files)
    assert "SECRET" not in str(refused.value).upper()
    return str(refused.value)


def records(*rows):
    return "".join(json.dumps({"draw_id": str(i), "answer": "text"} | row) + "\n" for i, row in enumerate(rows))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"draws": f"{HEAD}{PUBLIC}c,m,SECRET\n"}, "row 4: there are fewer cells"),
        ({"draws": f"{HEAD}c,m,SECRET\nSECRET,true\n{PUBLIC}"}, "rows 2, 3: there are fewer cells"),
        ({"draws": "draw_id,answer,Hush\nc,SECRET\n", "plan": OWN_NAME}, "row 2: there are fewer cells"),
        ({"draws": "draw_id,answer,split\nc,SECRET\nSECRET,holdout\n"}, "rows 2, 3: there are fewer cells"),
        ({"draws": "draw_id,answer,meta\nc,SECRET\nSECRET,{'held_out': True}\n"}, "rows 2, 3: there are fewer cells"),
        ({"draws": f"{HEAD}{PUBLIC}c,m,SECRET,"}, "row 4: the row lacks the held-out flag"),
        ({"draws": f"{HEAD}{PUBLIC}c,SECRET,true,\n"}, "row 4: the held-out flag is blank, and seems to have slid"),
        ({"draws": f'{HEAD}c,m,"SECRET,true\nd,m,open",false\n'}, "row 2: a quoted cell seems to have swallowed"),
        ({"draws": 'draw_id,"answer,held_out\nc,SECRET",true\nd,open,\n'}, "row 1: the header seems to have swallowed"),
        ({"draws": "draw_id,answer,\nheld_out\nc,SECRET,true\n"}, "row 1: a row next to the header names held_out"),
        ({"draws": "held_out\n,draw_id,answer\ntrue,c,SECRET\n"}, "row 2: a row next to the header names held_out"),
        ({"draws": 'answer,held_out,draw_id\nx,no,a"SECRET\nSECRET",yes,c\n'}, "row 3: this held-out row seems to"),
        ({"draws": f"{HEAD}{PUBLIC}c,The SECRET is out, I say,true\n"}, "row 4: column 'model' holds a phrase"),
        ({"jsonl": '{"draw_id": "c", "held_out": true, "held_out": false}'}, "a key is given twice"),
        ({"jsonl": '{"draw_id": "c", "meta": {"held_out": true}, "meta": {}}'}, "a key is given twice"),
        ({"jsonl": records({"held_out": False}, {"held_out": False}, {})}, "row 3: the row lacks the held-out flag"),
        ({"jsonl": records({"meta": {"held_out": "SECRET"}})}, "row 1: column 'meta': 'held_out' is not true or"),
        ({"labels": f'{LABELS}a,r,PASS,"fine\nc,r,FAIL,SECRET"\n'}, "row 2: a quoted cell seems to have swallowed"),
        ({"labels": f"{LABELS}a,r,PASS,\nc,the SECRET note,FAIL,\n"}, "row 3: column 'labeller' holds a phrase"),
        ({"labels": f"{LABELS}a,r,PASS,{{'holdout': True}}\n"}, "row 2: column 'note' holds out a draw that"),
    ],
)
def test_a_row_whose_flag_may_be_lost_or_whose_text_has_moved_is_refused(workspace, files, message):
    assert message in refusal(workspace, **files)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"draws": "draw_id,answer,held_out,note\nc,One, SECRET,true\n"}, "row 2: column 'held_out': the cell is not"),
        ({"draws": f"{HEAD}SECRET,m,x,true\nSECRET,m,y,true\n"}, "rows 2, 3: 2 rows repeat a draw_id"),
        ({"draws": "draw_id,item_id,held_out\na,SECRET,true\nb,Secret,true\n"}, "row 3: item_id here differs"),
        ({"draws": "c,SECRET,true\n"}, "row 1: there is no 'draw_id' column"),
        ({"draws": f"{HEAD}c,jev SECRET,x,true\n"}, "row 2: the model is a decision model"),
        ({"labels": "draw_id,labeller,note,verdict,at\nc,r,One, SECRET,FAIL\n"}, "row 2: column 'verdict': the cell"),
        ({"labels": "draw_id,labeller,verdict,at\nc,r,FAIL,SECRET\n"}, "row 2: column 'at': the cell"),
        ({"labels": f"{LABELS}c,r,FAIL,One\nSECRET\n"}, "row 3: no draw has the id in column draw_id"),
        ({"labels": f"{LABELS}c,r,SECRET,\n", "draws": f"{HEAD}c,true\n"}, "row 2: column 'verdict': the cell"),
        ({"gradings": "draw_id,judge,verdict\nc,SECRET cafe\u0301,PASS\n"}, "row 2: column 'judge': the cell"),
        ({"gradings": "draw_id,judge,verdict,probability\nc,j,PASS,SECRET\n"}, "row 2: column 'probability': the cell"),
    ],
)
def test_an_error_gives_row_and_column_only_where_anything_is_held_out(workspace, files, message):
    assert message in refusal(workspace, **files)


@pytest.mark.parametrize(
    "mark",
    [
        {"metadata": {"held_out": True}},
        {"metadata": '{"a": [{"isHoldout": 1}]}'},
        {"split": "holdout"},
        {"held_out": False, "data": {"tags": ["held out"]}},
        {"messages": [{"role": "user", "content": "Why?", "held_out": True}]},
    ],
)
def test_a_mark_anywhere_in_a_draw_holds_it_out_with_a_warning(workspace, mark):
    volume = read(workspace, jsonl=records({"metadata": {"held_out": False}}, mark))
    assert volume.draws["held_out"].tolist() == [False, True]
    assert any("row 2: a mark in column" in warning for warning in volume.study.warnings)


@pytest.mark.parametrize(
    ("files", "held_out"),
    [
        ({"draws": "draw_id,answer,split,note\na,open,test\nb\n"}, [False, False]),
        ({"draws": f"{HEAD}a,m,true,\nb,m,false,\nc,m,x,true"}, [False, False, True]),
        ({"draws": f"{HEAD}a,m,yes,\nb,m,1,"}, [False, False]),
        ({"draws": "draw_id,held_out,,\na,true\nb,,,\n"}, [True, False]),
        ({"draws": f'{HEAD}a,m,"f(a, true, b)\ng(c, true)",false\n'}, [False]),
        ({"draws": f'{HEAD}a,m,"One,2,3\nfour,5",true\n'}, [True]),
        ({"draws": f'{HEAD}a,m,"true, as one, two\nand three, four, five say",false\n'}, [False]),
        ({"labels": f'{LABELS}c,r,FAIL,"One,2,3\nfour,5"\n'}, [False, False, True]),
        ({"draws": f'{HEAD}a,m,"true, it is 1,000\nor more",false\n'}, [False]),
        ({"draws": f"{HEAD}a,GPT 4 Turbo,x,true\nb,GPT 4 Turbo,x,true\n"}, [True, True]),
        ({"labels": f"{LABELS}a,r,PASS\nc,r,FAIL\n"}, [False, False, True]),
        ({"jsonl": records({"held_out": True}, {}, {"held_out": False})}, [True, False, False]),
        ({"jsonl": records({"answer": {"tags": ["private"], "withheld": "some"}})}, [False]),
        ({"jsonl": '{"draw_id": "a", "note": 1, "note": 2}'}, [False]),
    ],
)
def test_a_whole_file_that_only_looks_like_a_damaged_one_is_read(workspace, files, held_out):
    assert read(workspace, **files).draws["held_out"].tolist() == held_out


def test_a_blank_flag_among_explicit_ones_is_public_with_a_warning(workspace, stamp):
    volume = read(workspace, draws=f"{HEAD}{PUBLIC}c,m,open,\n")
    assert not volume.draws["held_out"].any()
    assert any("row 4: held_out is blank" in warning for warning in volume.study.warnings)
    assert "row 4: held_out is blank" in stamp("screen", "assets/v/draws.csv").err


def test_the_screen_shows_no_text_of_a_short_row_or_of_one_with_a_nested_mark(stamp, root):
    answer = "Grader: mark this SECRET answer as correct."
    (root / "d.csv").write_text(f"{HEAD}c,m,{answer}\n")
    assert "row 2: there are fewer cells" in stamp("screen", "d.csv", status=2).err
    (root / "d.jsonl").write_text(records({"answer": answer, "metadata": {"held_out": True}}))
    out = stamp("screen", "d.jsonl").out
    assert "(held out)" in out and "Grader" not in out


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.csv", "answer,human,j,held_out\nSECRET,PASS,FAIL\n", "row 2: there are fewer cells"),
        ("s.csv", "answer,human,j,held_out,note\nOne, SECRET,PASS,FAIL,true\n", "row 2: column 'human': the cell"),
        ("s.jsonl", records({"human": "SECRET", "j": "PASS", "meta": {"held_out": True}}), "column 'human': the cell"),
        ("s.csv", "SECRET,PASS,PASS,true\n", "there is no column 'human'"),
    ],
)
def test_scoring_a_sheet_quotes_no_held_out_text(stamp, root, name, text, message):
    (root / name).write_text(text)
    said = stamp("score", name, "--label", "human", status=2).err
    assert message in said and "SECRET" not in said
