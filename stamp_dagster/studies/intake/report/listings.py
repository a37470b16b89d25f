"""The draws behind the scores: every label, and where a judge and the person disagree."""

import re
from functools import cached_property
from itertools import product

import pandas as pd

from stamp_dagster.core.attempts import PLACE, last_attempts
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.numbers import decimal
from stamp_dagster.report.study_report import Material, TableLink
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.report.text import excerpt
from stamp_dagster.scales.pass_fail import PASS_FAIL
from stamp_dagster.studies.intake.label_list import labels_of
from stamp_dagster.studies.intake.pairing import gaps

MOST_LABELS = 500
MOST_DISAGREEMENTS = 200
MOST_DISAGREEMENTS_IN_ALL = 1_500
MOST_CHARS = 400
HELD_OUT = "(held out)"
_VERBATIM = ("Draw", "Item", "Question", "Answer", "Answer B", "The judge's reason")
_SAID = ["verdict", "cause", "truncated", "reason", "probability"]
_GRADING = ["judge", *PLACE, "attempt", *_SAID]


_ORDER = {
    "pass-fail": "Missed FAILs come first, then false FAILs.",
    "score": "The largest gaps come first. Those under a quarter of the scale are left out.",
    "pair": "Where the answers were swapped, a judge's reason calls Answer B the first.",
}


def disagreements_of(judge: str | None) -> list[TableLink]:
    return [TableLink(f"disagreements-{judge}", f"Where {judge} disagrees")] if judge else []


class Listings:
    def __init__(self, material: Material) -> None:
        self._results = material.results
        self._tables = material.tables
        self._whole = material.whole
        self._judges = [judge.name for judge in material.results.real_judges]
        self._scale = scale_in(material.results)
        self._criteria = len(material.results.whole.criteria) or 1
        """They share the page's room."""

    @cached_property
    def _labelled(self) -> pd.DataFrame:
        """The reference's labels with their draws, in the order of their words, so FAILs first."""
        split = self._results.figures.get("consensus/split")
        own = labels_of(split["labellers"] if split else [self._results.reference], self._tables["labels"], self._scale)
        draws = self._tables["draws"][["draw_id", "item_id", "held_out", "question", "answer", "answer_b"]]
        merged = own.rename(columns={"verdict": "label"}).merge(draws, on="draw_id", validate="one_to_one")
        return merged.sort_values(["label", "item_id", "draw_id"]).set_index("draw_id")

    @cached_property
    def _scored(self) -> pd.DataFrame:
        """The gradings that count, of labelled draws. The index is each draw's place in ``_labelled``."""
        last = last_attempts(*(self._tables[name][_GRADING] for name in ("gradings", "retries")))
        places = self._labelled.index.get_indexer(pd.Index(last["draw_id"]))
        counts = (last["repeat"] == 0).to_numpy() & (places >= 0)
        return last.loc[counts, ["judge", "swapped", *_SAID]].set_axis(places[counts])

    @cached_property
    def _disagreeing(self) -> dict[str, pd.DataFrame]:
        """Each grading has its ``gap`` from the label."""
        scale = self._scale
        of_labels = scale.for_labels(set(self._labelled["label"].unique()))
        labels = of_labels.codes(self._labelled["label"])[self._scored.index]
        found = gaps(scale, of_labels, labels, scale.codes(self._scored["verdict"]))
        return _by_judge(self._scored.assign(gap=found)[found > 0])

    def labels(self) -> Table | None:
        if not self._tables or self._labelled.empty:
            return None
        shown = self._labelled if self._whole else self._labelled.head(max(50, MOST_LABELS // self._criteria))
        reference = str(self._results.reference)
        everyone = self._tables["labels"]
        columns = [
            ("Draw", shown.index.to_series()),
            ("Item", shown["item_id"]),
            (reference, self._short(shown["label"])),
        ]
        if shown["selection_probability"].notna().any():
            chances = shown["selection_probability"].fillna(1).map("{:.4g}".format)
            columns.append(("Chance of selection", chances))
        for name, own in everyone[everyone["labeller"] != reference].groupby("labeller"):
            columns.append((str(name), own.set_index("draw_id")["verdict"].reindex(shown.index).fillna("")))
        graded = _by_judge(self._scored[self._scored.index < len(shown)])
        for judge, swapped in product(self._judges, self._scale.orders):
            own = graded.get(judge, self._scored.head(0))
            own = own[own["swapped"] == swapped].reindex(range(len(shown)))
            columns += [(judge + ", swapped" * swapped, _said(own)), *_probabilities(f"{judge}'s chance of FAIL", own)]
        note = (
            f"{'FAILs come first. ' * (self._scale is PASS_FAIL)}{reference}'s labels decide. Where a judge gave no "
            "verdict, the cause is in brackets; "
            '"cut" means that it saw only part of the draw, which then counts only if the plan includes cut draws.'
        ) + " Held-out draws go under opaque ids." * bool(shown["held_out"].any())
        return self._table("labels", "The labels, and each judge's verdict", columns, note, len(self._labelled))

    def disagreements(self, judge: str) -> Table | None:
        if not self._tables or self._labelled.empty or judge not in self._disagreeing:
            return None
        graded = self._disagreeing[judge].reset_index(names="place")
        graded = graded.sort_values(["gap", "place", "swapped"], ascending=[False, True, True], ignore_index=True)
        if not self._whole:  # Each kind of mistake gets as much room, so that none crowds out the others.
            most = min(MOST_DISAGREEMENTS, max(20, MOST_DISAGREEMENTS_IN_ALL // len(self._judges) // self._criteria))
            turns = graded.index.to_series() if self._scale.is_numeric else graded.groupby("verdict").cumcount()
            graded = graded.loc[turns.sort_values(kind="stable").index[:most].sort_values()]
        shown = self._labelled.iloc[graded["place"].to_numpy()].reset_index().set_axis(graded.index)
        said = _said(graded)
        said = said.mask(graded["swapped"], said + ", swapped")
        columns = [("Draw", shown["draw_id"]), ("The person", self._short(shown["label"])), ("The judge", said)]
        columns += _probabilities("Its chance of FAIL", graded)
        texts = {"Question": shown["question"], "Answer": shown["answer"]}
        texts |= {"Answer B": shown["answer_b"]} if self._scale.compares else {}
        texts |= {"The judge's reason": graded["reason"]}
        public = {header: text.fillna("").mask(shown["held_out"], "") for header, text in texts.items()}
        columns += [
            (header, text.mask(shown["held_out"], HELD_OUT))
            for header, text in public.items()
            if (text != "").any() or (header == "Answer" and shown["held_out"].any())
        ]
        note = _ORDER.get(self._scale.name, "")
        if not (public["The judge's reason"] != "").any():
            note += " There is no reason to show for these verdicts."
        title = f"Where {judge} and {self._results.reference} disagree"
        return self._table(f"disagreements-{judge}", title, columns, note.lstrip(), len(self._disagreeing[judge]))

    def _short(self, labels: "pd.Series[str]") -> "pd.Series[str]":
        """A mean of scores has many digits."""
        return labels.str.replace(r"\d+\.\d{4,}$", _rounded, regex=True) if self._scale.is_numeric else labels

    def _table(self, name: str, title: str, columns: list[tuple[str, "pd.Series[str]"]], note: str, n: int) -> Table:
        texts = [values.tolist() for _, values in columns]
        cells = {
            text: Cell(excerpt(text, None if self._whole else MOST_CHARS)) for column in texts for text in set(column)
        }
        rows = [[cells[text] for text in row] for row in zip(*texts, strict=True)]
        return Table(name, title, [header for header, _ in columns], rows, note, more=n - len(rows), verbatim=_VERBATIM)


def _rounded(found: re.Match[str]) -> str:
    return decimal(float(found[0]))


def _by_judge(gradings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(judge): rows for judge, rows in gradings.groupby("judge")}


def _probabilities(header: str, graded: pd.DataFrame) -> list[tuple[str, "pd.Series[str]"]]:
    """A column, if the judge gave any."""
    given = graded["probability"]
    return (
        [(header, given.map("{:.4g}".format, na_action="ignore").astype("str").fillna(""))]
        if given.notna().any()
        else []
    )


def _said(graded: pd.DataFrame) -> "pd.Series[str]":
    verdict = graded["verdict"].astype("str")
    verdict = verdict.mask(graded["truncated"].eq(True), verdict + ", cut")
    return verdict.fillna("(" + graded["cause"].astype("str").fillna("none").str.replace("_", " ") + ")")
