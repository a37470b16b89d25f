import json
import subprocess
import sys

from stamp_dagster.core.figures import count
from stamp_dagster.publishing import pages
from tests.report.builders import made_up, rows_of, soup
from tests.support import ROOT

NEW_STUDY = """
from stamp_dagster.report.blocks import ReportSection
from stamp_dagster.report.study_report import StudyReport
from stamp_dagster.report.tables import Table


def section(material):
    return ReportSection("extra", "Extra", [Table.of("extra", "Extra", ["Volume"], [[material.results.volume]])])


REPORT = StudyReport(sections={60: section})
"""
WITH_NEW_STUDY = """
import json, sys
from pathlib import Path
from stamp_dagster import studies
from stamp_dagster.core.results import read_results
from stamp_dagster.publishing import pages

folder = Path(sys.argv[1])
studies.__path__.append(str(folder))
studies.STUDIES += ("extra",)
results = read_results(folder)
pages.print_results(results)
imported = sorted({"matplotlib", "jinja2", "dagster"} & set(sys.modules))
pages.write_report(results, folder, {})
print(json.dumps({"imported": imported, "code": pages.page_code()}))
"""


def test_a_new_study_joins_the_page_by_its_report_file_alone_and_printing_needs_no_page(tmp_path):
    (tmp_path / "extra").mkdir()
    (tmp_path / "extra/report.py").write_text(NEW_STUDY)
    (tmp_path / "figures.json").write_text(made_up()[0].to_json())
    printed = subprocess.check_output([sys.executable, "-c", WITH_NEW_STUDY, tmp_path], cwd=ROOT, text=True)
    found = json.loads(printed.splitlines()[-1])
    assert found["imported"] == []
    assert found["code"] != pages.page_code()
    page = soup((tmp_path / "index.html").read_text())
    order = [section["id"] for section in page.select("main > section")]
    assert order == ["scores", "judges", "extra", "detail", "method", "record", "figures"]
    assert rows_of(page, "extra") == [{"Volume": "v"}]


def test_a_run_that_stopped_early_says_so_after_its_findings():
    results, _ = made_up(labelled=6)
    assert pages.conclusion(results) == "j may not grade yet: the trial has not decided."
    owed = {"run/owed": count(1, 9, "Calls still owed.", reasons=["The cap was reached."])}
    stopped = results.model_copy(update={"complete": False, "figures": results.figures | owed})
    assert pages.conclusion(stopped) == f"{pages.conclusion(results)} The run stopped early, so this may change."
