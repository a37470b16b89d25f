from contextlib import suppress
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.formats.draws import OPTIONAL, read_draws
from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.formats.verdicts import OPTIONAL_BY, read_gradings, read_labels
from stamp_dagster.pipeline import read_volume
from tests.support import write_volume


def read(workspace, **files):
    write_volume(workspace.root, "v", **({"draws": "draw_id\na\nb\nc\n"} | files))
    return read_volume(workspace, "v")


def test_a_plan_names_the_users_own_columns_and_words(workspace):
    plan = """
        [tables.draws]
        columns = { draw_id = "Ref", answer = "Output", held_out = "Secret" }
        [tables.labels]
        columns = { draw_id = "Ref", verdict = "OK?" }
        given_by = "Zoe\u0308"
        pass_words = 1
        fail_words = 0
        [intake]
        reference = "Zoe\u0308"
    """
    draws = "Ref,Answer,Output,Secret\n007,expected,given,yes\n008,,,no\n"
    volume = read(workspace, plan=plan, draws=draws, labels="ref,ok\n007,1.0\n008,0\n")
    assert volume.draws.loc[0, ["answer", "Answer as given", "held_out"]].tolist() == ["given", "expected", True]
    assert volume.labels[["labeller", "verdict"]].to_numpy().tolist() == [["Zoë", "PASS"], ["Zoë", "FAIL"]]


@pytest.mark.parametrize(("sign", "expected"), [(">=", "FPP"), (">", "FFP"), ("<=", "PPF"), ("<", "PFF")])
def test_a_thresholds_sign_gives_its_direction_and_settles_a_tie(workspace, sign, expected):
    plan = f'[tables.gradings]\npass_if = ["{sign} 0.5", "stars >= 4"]\nunusable_words = -1'
    gradings = "draw_id;judge;verdict\na;j;0,49\na;stars;3\nb;j;50%\nb;stars;-1\nc;j;1\nc;stars;NaN\n"
    read_as = read(workspace, plan=plan, gradings=gradings).gradings["verdict"].fillna("-").str[0]
    assert ("".join(read_as[::2]), "".join(read_as[1::2])) == (expected, "F--")


def test_a_serial_number_is_a_spreadsheets_date(workspace):
    labels = read(workspace, labels="draw_id,labeller,verdict,at\na,r,PASS,46023.75\n").labels
    assert labels["at"].tolist() == ["2026-01-01T18:00:00+00:00"]


def test_items_that_look_alike_are_apart_if_the_plan_says_so_or_their_questions_differ(workspace):
    plan = "[tables.draws]\nexact_item_ids = true"
    assert read(workspace, draws="draw_id,item_id,question\na,x,Why?\nb,X,How?\n").draws["item_id"].nunique() == 2
    assert read(workspace, draws="draw_id,item_id\na,x\nb,X\n", plan=plan).draws["item_id"].nunique() == 2


def test_two_items_with_one_question_are_pointed_out(workspace):
    (warning,) = read(workspace, draws="draw_id,item_id,question\na,q1,Why?\nb,q2,Why?\n").study.warnings
    assert "row 3: an earlier item has the same question" in warning


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"draws": "draw_id,item_id\na,Q1\nb,q1\n"}, "row 3: item_id 'q1' differs from 'Q1' only in letter case"),
        ({"draws": "draw_id,item_id,question\na,ferry_1,Why?\nb,fery_1,Why?\n"}, "'fery_1' nearly spells 'ferry_1'"),
        ({"draws": "draw_id\n007\n", "labels": "draw_id,labeller,verdict\n7,r,PASS\n"}, "Did you mean '007'"),
        ({"labels": "draw_id,labeller,verdict,held_out\na,r,PASS,true\n"}, "the draws table leaves public"),
        ({"labels": "draw_id,labeller,verdict,at\na,r,PASS,5 Oct 2026 10:00 CST\n"}, "not a whole date"),
        ({"gradings": "draw_id,judge,verdict\na,j,0.7\n"}, "it holds scores.*pass_if"),
        ({"plan": "[tables.gradings]\npass_if = 0.5"}, "'0.5' is not a threshold"),
        ({"plan": '[tables.gradings]\npass_if = [">1", "<2"]'}, "two thresholds"),
        ({"plan": '[tables.draws.columns]\nheld_out = "secret"'}, "no column 'secret' for held_out"),
        (
            {"plan": '[tables.gradings]\npass_if = "jj>1"', "gradings": "draw_id,judge,verdict\na,j,PASS\n"},
            "names 'jj'",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(workspace, files, message):
    with pytest.raises(InputError, match=message):
        read(workspace, **files)


CELLS = st.text(max_size=8) | st.from_regex(r"[0-9]{1,6}([-/.,:e+ T][0-9]{1,4}){0,6}%?", fullmatch=True)


@given(st.lists(st.lists(CELLS | st.just("PASS"), min_size=10, max_size=10), max_size=2))
def test_any_cells_give_a_table_or_a_message(rows):
    readers = [
        (("draw_id", *OPTIONAL), read_draws),
        (("draw_id", "labeller", "verdict", *OPTIONAL_BY["labeller"]), partial(read_labels, draws=None)),
        (("draw_id", "judge", "verdict", *OPTIONAL_BY["judge"]), partial(read_gradings, draws=None)),
    ]
    for header, reader in readers:
        quoted = [['"' + cell.replace('"', '""') + '"' for cell in row[: len(header)]] for row in rows]
        with suppress(InputError):
            text = "".join(",".join(row) + "\n" for row in [header, *quoted])
            assert len(reader(Source("t.csv", text.encode()), TableOptions(), problems=Problems())) <= len(rows)


def test_a_column_of_the_very_name_wins_over_an_earlier_one_that_nearly_has_it(root, workspace):
    draws = "draw_id,item_id,_split,split,_length,length\na,a,dev,test,1,10\nb,b,test,dev,2,20\n"
    write_volume(root, "v", plan='[split]\ncolumn = "split"', draws=draws)
    volume = read_volume(workspace, "v")
    assert volume.test_items == {"a"}
    assert as_stored(volume).draws["length"].tolist() == [10, 20]
