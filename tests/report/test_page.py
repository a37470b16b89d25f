import csv
import io
from urllib.parse import unquote
from xml.etree import ElementTree

from stamp_dagster.core.figures import count
from stamp_dagster.publishing.pages import render_page, write_report
from stamp_dagster.report.numbers import told_apart
from tests.report.builders import downloads, made_up, soup

HOSTILE = "</td><script>document.title='run'</script><img src=x>"


def test_the_page_loads_nothing_fits_a_phone_and_shows_users_text_as_text(tmp_path, page):
    results, tables = made_up(judges=("j", "x" * 100), answer=HOSTILE + "y" * 200)
    figures = results.figures | {f"odd/{HOSTILE}": count(1, 1, HOSTILE, note=HOSTILE)}
    hostile = {"title": HOSTILE, "credit": HOSTILE, "reference": "ref", "warnings": (HOSTILE,), "figures": figures}
    write_report(results.model_copy(update=hostile), tmp_path, tables)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto((tmp_path / "index.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert len(requests) == 1 and not page.locator("script, img").count()
    assert page.title() == page.locator("h1").inner_text() == HOSTILE
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert HOSTILE in page.inner_text("#table-disagreements-j")
    page.locator("#table-other-figures tr", has_text="odd/").locator("a").click()
    assert HOSTILE in page.inner_text(".sheet")


def test_every_figure_has_an_explanation_and_every_link_a_target():
    results, tables = made_up(judges=("a", "b"), seated=("a",))
    page = soup(render_page(results, tables))
    ids = [tag["id"] for tag in page(id=True)]
    links = {link["href"][1:] for link in page("a", href=True) if link["href"].startswith("#")}
    assert len(ids) == len(set(ids)) and links - set(ids) == {"-"}
    assert {unquote(one["id"]) for one in page("article")} == set(results.figures) <= links
    for name, text in downloads(page).items():
        assert not name.endswith(".svg") or "† exploratory" in "".join(ElementTree.fromstring(text).itertext())


def test_only_exploratory_figures_are_marked():
    results, _ = made_up()
    fixed = {name: one.model_copy(update={"exploratory": "/ac1" in name}) for name, one in results.figures.items()}
    page = soup(render_page(results.model_copy(update={"figures": fixed}), {}))
    assert {link["href"] for link in page.select(".open")} == {"#intake/j/ac1", "#intake/always-pass/ac1"}
    saved = downloads(page)
    assert {row["Exploratory"] for row in csv.DictReader(io.StringIO(saved["v-scores.csv"]))} == {"AC1"}
    assert "†" in saved["v-scores.md"] and "†" not in saved["v-intervals.svg"]


def test_a_page_of_wide_characters_gives_up_rows_to_stay_under_ten_megabytes():
    text = render_page(*made_up(1000, judges=tuple("abcde"), answer="\U0001f600" * 500))
    assert len(text.encode()) < 10_000_000
    assert "hold 40 of the 200 rows" in text


def test_a_near_miss_is_not_rounded_into_a_tie():
    assert told_apart(0.6996, 0.70) == ("0.6996", "0.7000")
