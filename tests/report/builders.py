"""A volume's results and tables without a run, and readers for the page."""

import re
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

from stamp_dagster.core.attempts import attempts_table
from stamp_dagster.core.figures import count
from stamp_dagster.pipeline import graph
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.shadow import shadow_figures
from tests.support import WholePlan, WholeStudy


def made_up(n=30, judges=("j",), *, answer="Answer {}", labelled=None, seated=(), volume="v"):
    """Every third draw is a FAIL, and the kth judge is wrong on the draws that leave k when divided by five."""
    at, ids = np.arange(n), pd.Series([f"d{i:06}" for i in range(n)])
    draws = pd.DataFrame({"draw_id": ids, "item_id": ids, "held_out": False, "question": "Why?", "answer_b": ""})
    draws["answer"] = [answer.format(i) for i in range(n)]
    words, failed = np.array(["PASS", "FAIL"]), at % 3 == 0
    labels = pd.DataFrame({"draw_id": ids, "labeller": "ref", "verdict": words[failed * 1]})
    labels = labels.assign(selection_probability=np.nan).head(n if labelled is None else labelled)
    graded = [
        pd.DataFrame({"draw_id": ids, "judge": judge, "verdict": words[(failed ^ (at % 5 == k % 5)) * 1]})
        for k, judge in enumerate(judges)
    ]
    gradings = attempts_table(pd.concat(graded, ignore_index=True).assign(reason="Because."))
    study = WholeStudy(
        volume=volume,
        plan=WholePlan(intake={"resamples": 1000}),
        seated=tuple(seated),
        candidates=tuple(name for name in judges if name not in seated),
        reference="ref",
        sources={f"assets/{volume}/labels.csv": "ab" * 32},
    )
    figures = shadow_figures(study, Evidence(draws, labels, gradings))
    figures |= {f"steadiness/{judge}/changed": count(0, n, "Changed.", repeats=2) for judge in judges}
    tables = {"draws": draws, "labels": labels, "gradings": gradings, "retries": graph()["retries"].schema.no_rows()}
    return gather_results(study, figures), tables


def soup(page):
    return BeautifulSoup(page, "html.parser")


def rows_of(page, name):
    return _rows_in(page.find(id=f"table-{name}").table)


def _rows_in(table):
    headers = [cell.text for cell in table.thead("th")]
    rows = table.tbody("tr", recursive=False)
    return [dict(zip(headers, (cell.text for cell in row.children if cell.name), strict=True)) for row in rows]


def downloads(page):
    return {link["download"]: unquote(link["href"].partition(",")[2]) for link in page("a", download=True)}


def draws_behind(page, figure_id):
    """The rows that a figure's first link leads to. None if the page lists none."""
    drawer = page.body.find("aside", recursive=False).div
    link = drawer.find(id=quote(figure_id), recursive=False).find(href=re.compile("#rows:"))
    return link and _rows_in(drawer.find(id=link["href"][1:], recursive=False).table)
