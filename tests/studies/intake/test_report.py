import pandas as pd

from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.publishing.pages import render_page
from tests.accessibility import serious_faults
from tests.report.builders import made_up, rows_of, soup


def test_a_reader_follows_j_cs_score_to_its_labels_in_two_clicks(finished_vol003, page):
    page.goto((finished_vol003 / "reports/vol003/index.html").as_uri())
    assert page.inner_text(".conclusion").startswith("J-A and J-B passed, and may grade.")
    page.click("#table-scores a:text-is('0.646')")
    said = page.inner_text(".sheet")
    for fact in ("(5 / 10 + 61 / 77) / 2", "20261005", "20,000", "stamp explain vol003 intake/J-C/balanced_accuracy"):
        assert fact in said
    assert "assets/vol003/labels.csv" in said and "J-C.toml" in said and "J-A.toml" not in said
    page.click("article:target >> text=The 87 draws that it counted")
    rows = page.locator(":target tbody tr").all_inner_texts()
    pairs = [tuple(row.split("\t")[1:3]) for row in rows]
    assert (len(pairs), pairs.count(("FAIL", "FAIL")), pairs.count(("PASS", "PASS"))) == (87, 5, 61)
    assert not serious_faults(page)
    page.click(":target >> text=Close")
    with page.expect_download() as saving:
        page.click("#table-scores >> text=CSV")
    assert pd.read_csv(saving.value.path())["Kappa"].tolist() == [0, 0.314, 0.228, 0.198, 0.285, -0.094]
    page.click("#plot-intervals >> text=0.646")
    assert "(5 / 10 + 61 / 77) / 2" in page.inner_text(".sheet")
    scrolled = page.evaluate("scrollY")
    page.click("article:target >> text=Close")
    assert not page.is_visible(".sheet") and page.evaluate("scrollY") == scrolled
    page.set_viewport_size({"width": 390, "height": 844})
    assert page.locator("#table-summary .tag").first.bounding_box()["x"] < 300
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 688, "height": 1000})  # A4, less its margins.
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("Math.max(...[...document.querySelectorAll('main table')].map(one => one.offsetWidth))") <= 688
    page.emulate_media(media="screen")
    page.goto((finished_vol003 / "reports/index.html").as_uri())
    assert not serious_faults(page)


def test_disagreements_use_the_retry_and_never_show_held_out_text():
    results, tables = made_up()
    draws, gradings = tables["draws"], tables["gradings"]
    draws.loc[5, ["held_out", "question", "answer"]] = [True, "MARKER", "MARKER"]
    gradings.loc[5, "reason"] = "MARKER"
    gradings.loc[[1, 10], ["verdict", "cause"]] = [None, "cut_off"]
    retry = {"draw_id": "d000001", "judge": "j", "attempt": 1, "verdict": "FAIL", "reason": "Second thoughts."}
    text = render_page(results, tables | {"retries": attempts_table([retry])})
    reasons = {int(row["Draw"][1:]): row["The judge's reason"] for row in rows_of(soup(text), "disagreements-j")}
    assert list(reasons) == [0, 15, 1, 5, 20, 25]
    assert (reasons[0], reasons[1], reasons[5]) == ("Because.", "Second thoughts.", "(held out)")
    assert {row["Draw"]: row["j"] for row in rows_of(soup(text), "labels")}["d000010"] == "(cut off)"
    assert "MARKER" not in text


def test_the_same_rows_in_another_order_give_the_same_bytes():
    results, tables = made_up(judges=("a", "b"))
    shuffled = {name: table.sample(frac=1, random_state=1) for name, table in tables.items()}
    assert render_page(results, tables) == render_page(results, shuffled)


def test_a_long_list_keeps_both_kinds_of_mistake_and_says_what_it_leaves_out():
    page = soup(render_page(*made_up(6000, answer="x" * 1000)))
    rows = rows_of(page, "disagreements-j")
    assert [row["The person"] for row in rows] == ["FAIL"] * 100 + ["PASS"] * 100
    assert rows[0]["Answer"].endswith("(600 more characters)")
    note = page.find(id="table-disagreements-j").text
    assert "200 of the 1,200 rows" in note and "stamp explain" in note


def test_with_no_labels_the_page_says_so_and_draws_no_scores():
    page = soup(render_page(*made_up(labelled=0)))
    assert page.find(class_="conclusion").text == "With no labels, no judge can be scored."
    assert not page("svg") and page.find(id="judge-j")


def test_lists_leave_out_unlabelled_draws_and_show_a_judge_that_graded_none():
    results, tables = made_up(judges=("a", "b"), labelled=12)
    gradings = tables["gradings"]
    page = soup(render_page(results, tables | {"gradings": gradings[gradings["judge"] == "a"]}))
    assert [row["Draw"] for row in rows_of(page, "disagreements-a")] == ["d000000", "d000005", "d000010"]
    assert [row["b"] for row in rows_of(page, "labels")] == ["(none)"] * 12
    assert not page.find(id="table-disagreements-b")
