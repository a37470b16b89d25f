"""The draws behind the scores: every label, and where a judge and the person disagree."""

import re
from functools import cached_property

import pandas as pd

from stamp_dagster.core.attempts import last_attempts
from stamp_dagster.core.words import FAIL, PASS
from stamp_dagster.report.study_report import Material, TableLink
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.report.text import shortened

MOST_LABELS = 500
MOST_DISAGREEMENTS = 200
MOST_DISAGREEMENTS_IN_ALL = 1_500
MOST_CHARS = 400
HELD_OUT = "(held out)"
_UNSEEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_GRADING = ["judge", "draw_id", "variant", "repeat", "attempt", "verdict", "cause", "truncated", "reason"]


def lists_behind(judge: str | None) -> list[TableLink]:
    """Where a reader finds the draws behind a figure that rests on labels."""
    own = [TableLink(f"disagreements-{judge}", f"Where {judge} disagrees")] if judge else []
    return [TableLink("labels", "The labels behind it"), *own]


class Listings:
    def __init__(self, material: Material) -> None:
        self._results = material.results
        self._tables = material.tables
        self._whole = material.whole
        self._judges = [judge.name for judge in material.results.real_judges]

    @cached_property
    def _labelled(self) -> pd.DataFrame:
        """The reference's labels with their draws, FAILs first."""
        labels = self._tables["labels"]
        own = labels.loc[labels["labeller"] == self._results.reference, ["draw_id", "verdict", "selection_probability"]]
        draws = self._tables["draws"][["draw_id", "item_id", "held_out", "question", "answer"]]
        merged = own.rename(columns={"verdict": "label"}).merge(draws, on="draw_id", validate="one_to_one")
        return merged.sort_values(["label", "item_id", "draw_id"]).set_index("draw_id")

    @cached_property
    def _scored(self) -> pd.DataFrame:
        """The gradings that count, of labelled draws. The index is each draw's place in ``_labelled``."""
        last = last_attempts(*(self._tables[name][_GRADING] for name in ("gradings", "retries")))
        places = self._labelled.index.get_indexer(pd.Index(last["draw_id"]))
        counts = (last["repeat"] == 0).to_numpy() & (places >= 0)
        return last.loc[counts, ["judge", "verdict", "cause", "truncated", "reason"]].set_axis(places[counts])

    @cached_property
    def _disagreeing(self) -> dict[str, pd.DataFrame]:
        label = self._labelled["label"]
        verdict = self._scored["verdict"]
        decided = label.isin([PASS, FAIL]).to_numpy()[verdict.index]
        differs = verdict.notna().to_numpy() & (verdict.to_numpy() != label.to_numpy()[verdict.index])
        return _by_judge(self._scored[decided & differs])

    def labels(self) -> Table | None:
        if not self._tables or self._labelled.empty:
            return None
        shown = self._labelled if self._whole else self._labelled.head(MOST_LABELS)
        reference = str(self._results.reference)
        everyone = self._tables["labels"]
        columns = [("Draw", shown.index.to_series()), ("Item", shown["item_id"]), (reference, shown["label"])]
        if shown["selection_probability"].notna().any():
            chances = shown["selection_probability"].fillna(1).map("{:.4g}".format)
            columns.append(("Chance of selection", chances))
        for name, own in everyone[everyone["labeller"] != reference].groupby("labeller"):
            columns.append((str(name), own.set_index("draw_id")["verdict"].reindex(shown.index).fillna("")))
        graded = _by_judge(self._scored[self._scored.index < len(shown)])
        for judge in self._judges:
            columns.append((judge, _said(graded.get(judge, self._scored.head(0)).reindex(range(len(shown))))))
        note = (
            f"FAILs come first. {reference}'s labels decide. Where a judge gave no verdict, the cause is in brackets; "
            '"cut" means that it saw only part of the draw, which then counts only if the plan includes cut draws.'
        ) + " Held-out draws go under opaque ids." * bool(shown["held_out"].any())
        return self._table("labels", "The labels, and each judge's verdict", columns, note, len(self._labelled))

    def disagreements(self, judge: str) -> Table | None:
        if not self._tables or self._labelled.empty or judge not in self._disagreeing:
            return None
        graded = self._disagreeing[judge].sort_index()
        if not self._whole:  # Half of the room goes to each kind of mistake, so that neither crowds out the other.
            most = min(MOST_DISAGREEMENTS, max(20, MOST_DISAGREEMENTS_IN_ALL // len(self._judges)))
            turns = graded.groupby("verdict").cumcount().sort_values(kind="stable")
            graded = graded.loc[turns.index[:most].sort_values()]
        shown = self._labelled.iloc[graded.index]
        graded = graded.set_axis(shown.index)
        columns = [("Draw", shown.index.to_series()), ("The person", shown["label"]), ("The judge", _said(graded))]
        texts = {"Question": shown["question"], "Answer": shown["answer"], "The judge's reason": graded["reason"]}
        public = {header: text.fillna("").mask(shown["held_out"], "") for header, text in texts.items()}
        columns += [
            (header, text.mask(shown["held_out"], HELD_OUT))
            for header, text in public.items()
            if (text != "").any() or (header == "Answer" and shown["held_out"].any())
        ]
        note = "Missed FAILs come first, then false FAILs."
        if not (public["The judge's reason"] != "").any():
            note += " There is no reason to show for these verdicts."
        title = f"Where {judge} and {self._results.reference} disagree"
        return self._table(f"disagreements-{judge}", title, columns, note, len(self._disagreeing[judge]))

    def _table(self, name: str, title: str, columns: list[tuple[str, "pd.Series[str]"]], note: str, n: int) -> Table:
        texts = [values.tolist() for _, values in columns]
        cells = {text: Cell(self._excerpt(text)) for column in texts for text in set(column)}
        rows = [[cells[text] for text in row] for row in zip(*texts, strict=True)]
        return Table(name, title, [header for header, _ in columns], rows, note, more=n - len(rows))

    def _excerpt(self, text: str) -> str:
        if not self._whole:
            text = shortened(text, MOST_CHARS, f"... ({len(text) - MOST_CHARS:,} more characters)")
        return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text)


def _by_judge(gradings: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(judge): rows for judge, rows in gradings.groupby("judge")}


def _said(graded: pd.DataFrame) -> "pd.Series[str]":
    verdict = graded["verdict"].astype("str")
    verdict = verdict.mask(graded["truncated"].eq(True), verdict + ", cut")
    return verdict.fillna("(" + graded["cause"].astype("str").fillna("none").str.replace("_", " ") + ")")
