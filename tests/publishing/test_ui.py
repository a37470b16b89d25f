"""Following a figure back in the real Dagster UI, in Chromium."""

import shutil

from tests.automation.ui import observed, open_the_report, photograph, stop_sensor, visit
from tests.support import STAMP, run_stamp, serving, wait_for


def test_a_score_leads_to_its_labels_and_goes_stale_with_the_volume_sensor_off(
    tmp_path, finished_vol003, page, monkeypatch
):
    monkeypatch.delenv("STAMP_WORKSPACE", raising=False)
    root, vol003 = tmp_path / "workspace", tmp_path / "workspace/assets/vol003"
    shutil.copytree(finished_vol003, root, ignore=shutil.ignore_patterns("demo*", "capitals"))
    with serving([*STAMP, "ui"], root) as url:
        stop_sensor(url, "volume_sensor")
        figures = f"{url}/assets/figures?view=partitions&partition=vol003"
        page.goto(figures)
        page.get_by_role("row").filter(has_text="trace intake/J-C").last.get_by_text("Show Markdown").click()
        name = page.get_by_text("intake/J-C/balanced_accuracy", exact=True)
        row = page.get_by_role("dialog").get_by_role("row").filter(has=name)
        assert "0.646" in row.inner_text()
        assert "(5 / 10 + 61 / 77) / 2" in row.inner_text()
        page.get_by_role("dialog").get_by_text("Partitions behind it").scroll_into_view_if_needed()
        photograph(page, "ui-trace")
        gradings = row.get_by_role("link", name="gradings J-C").get_attribute("href")
        counted = row.get_by_role("link", name="in the report").get_attribute("href")
        row.get_by_role("link", name="labels", exact=True).click()
        page.get_by_role("row").filter(has_text="reference_fails").last.get_by_text("10", exact=True).wait_for()
        assert "/assets/labels" in page.url
        assert page.get_by_role("cell", name="investigator", exact=True).count() == 87
        visit(page, url + gradings)
        page.get_by_text("gradings/vol003/J-C.parquet").first.wait_for()
        page.goto(url + counted)
        page.get_by_text("stamp explain vol003 intake/J-C/balanced_accuracy").filter(visible=True).first.wait_for()

        original = (vol003 / "labels.csv").read_bytes()
        (vol003 / "labels.csv").write_bytes(original.replace(b"FAIL", b"PASS", 1))

        def comes_to_say(text):
            wait_for(lambda: text in observed(url, "figures", "vol003"), text, pause=2)
            page.goto(figures)
            page.get_by_text(text).first.wait_for()

        comes_to_say("Yes: assets/vol003/labels.csv has changed")
        photograph(page, "ui-stale")
        explained = run_stamp(root, "explain", "vol003", "intake/J-C/balanced_accuracy").stdout
        assert "= 0.646" in explained
        assert "STALE: assets/vol003/labels.csv has changed" in explained
        (vol003 / "labels.csv").write_bytes(original)
        comes_to_say("No: the sources are as they were")
        assert not page.get_by_text("labels.csv has changed").count()

        report = open_the_report(page)
        assert report.url == f"{url}/reports/vol003/index.html"
        with report.expect_download() as saved:
            report.locator("a[download]").filter(visible=True).first.click()
        assert saved.value.path().stat().st_size
        assert report.evaluate("origin") == "null"
    assert page.refused == []
