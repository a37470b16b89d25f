from stamp_dagster.publishing.pages import render_page
from stamp_dagster.publishing.recompute import selections_of
from tests.report.builders import draws_behind, made_up, rows_of, soup

CODE = "def f():\n    return {}"


def page_of(*arguments, **options):
    results, tables = made_up(*arguments, **options)
    return soup(render_page(results, tables, selections_of(results.figures)))


def test_a_count_leads_to_its_own_pile_and_each_draw_to_its_text():
    page = page_of(answer=CODE)
    rows = draws_behind(page, "intake/j/caught")
    assert [row["Draw"] for row in rows] == [f"d{i:06}" for i in range(0, 30, 3)]
    assert [row["Verdict"] for row in rows].count("FAIL") == 8
    text = page.find(id=page.find("a", string="d000003")["href"][1:]).select_one(".code")
    assert text.text == CODE.format(3)
    assert page.select_one("#table-disagreements-j .code").text == CODE.format(0)


def test_a_list_that_has_no_room_is_left_whole_to_the_command():
    page = page_of(10_002, labelled=10_002)
    assert draws_behind(page, "intake/j/balanced_accuracy") is None
    said = page.find("article", id="intake/j/balanced_accuracy").text
    assert "no room for the 10,002 draws" in said and "stamp explain v intake/j/balanced_accuracy --full" in said
    assert len(draws_behind(page, "intake/j/caught")) == 3_334


def test_probabilities_and_repeats_stand_beside_the_verdicts(finished_vol003):
    page = soup((finished_vol003 / "reports/vol003/index.html").read_text())
    assert draws_behind(page, "intake/Jev/caught")[0]["Chance of FAIL"] == "0.44"
    assert rows_of(page, "labels")[0]["Jev's chance of FAIL"] == "0.44"
    repeats = draws_behind(page, "steadiness/J-A/changed")
    assert (len(repeats), [row["Changed"] for row in repeats].count("yes")) == (25, 2)
    assert all((len(set(row["Verdicts"].split(", "))) > 1) == (row["Changed"] == "yes") for row in repeats)
