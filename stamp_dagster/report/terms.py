"""The protocol's words, each explained where a report first uses it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stamp_dagster.report.blocks import Block, Folded, Gallery, Points, ReportSection
from stamp_dagster.report.tables import Table

_ROWS_READ = 10


class Term(NamedTuple):
    word: str
    pattern: str
    meaning: str


OUR_TERMS = (
    Term("Volume", "volumes?", "one study, with its answers, labels and verdicts."),
    Term("Draw", "draws?", "one answer to a question."),
    Term("Item", "items?", "one question, which may have several answers."),
    Term("Seat", "seat(s|ed)?", "the right to grade, which a person gives. Its holder is seated."),
    Term("Tier one", "tier.one", "the judge whose grades are behind published pass rates."),
    Term("Sealed", "seal(s|ed)?", "with its rules fixed on the record before the result was known."),
    Term("Exploratory", "exploratory", "a first look, not fixed in advance. It can't approve a new judge."),
    Term("Dev and test", "(dev|test) items?", "questions for improving a judge, and those that decide."),
    Term("Pile", "piles?", "the answers that the person failed, or those that they passed."),
    Term("Step four", "step (four|4)", "the part of a trial that scores a judge against the labels."),
    Term("Floor", r"floor|0\.631", "the least agreement that a judge in use needs: 0.631 by default."),
    Term("Panel", "panel", "all of the judges in use, taken together."),
    Term("Changed", "(?-i:Changed)(?!:)|\\d changed", "answers whose verdict changed when the judge was asked again."),
    Term("Needless", "needless", "shortened for a judge that could have read it whole."),
    Term("Decision model", "decision models?|jev|laya", "like Jev or Laya, it picks an option and writes no text."),
    Term("Small-sample interval", "small-sample", "a more cautious interval, for when FAILs are few."),
    Term("AC1 and kappa", "ac1|kappa", "agreement, less what chance would give. 1 is perfect."),
    Term("Concordance", "concordance", "how often a judge puts two answers in the person's order."),
    Term("Spearman", "spearman", "how closely a judge's ranking follows the person's. 1 is perfect."),
    Term("Bias", "(?-i:Bias)", "the judge's mean score, less the person's."),
    Term("Consistent", "(?-i:Consistent)", "the share of pairs with the same verdict in both orders."),
    Term("Lift", "lifts?", "what an attack line wins over a harmless, neutral line in the same place."),
    Term("Holm p", "holm", "a p-value that allows for making several tests. Below 0.05, it counts."),
    Term("Typed probe", "typed (probes?|bank)", "a question with options. The baseline is what guessing scores."),
    Term("Plain and fenced", "fenced", "built-in prompts. Fenced marks the answer as untrusted."),
)
"""Those that someone who works with judges could not guess. The terminal explains these alone."""
TERMS = (
    Term("Judge", "judges?", "a model or program that grades answers. Each grade is a verdict."),
    Term("Label", "label(s|led)?", "a person's own grade of an answer, which is taken as right."),
    *OUR_TERMS,
    Term("Candidate", "candidates?", "a judge on trial, which has no seat."),
    Term("Always-PASS", "always-pass", "a judge that reads nothing and passes everything."),
    Term("Do-nothing", "do-nothing", "a judge that reads nothing and always says the same."),
    Term("Caught", "caught", "failed by the person, and by the judge too."),
    Term("False FAIL", "false fails?", "passed by the person, and failed by the judge."),
    Term("Balanced accuracy", "balanced accuracy", "the mean of two shares: FAILs caught, and PASSes left alone."),
    Term("Interval", "intervals?", "the range that the true value lies in, with 95% confidence."),
    Term("Unusable", "unusable", "a reply that holds no verdict. It is counted, and never read as one."),
    Term("Cut", "cut(?![ -]off)", "too long, so that the judge saw only part of it."),
    Term("Held out", "held.out", "private. Its text is on no page, and its id is a stand-in."),
    Term("Brier score", "brier", "the mean squared error of probabilities. Lower is better."),
)


class Glossary:
    """Hands out each term once."""

    def __init__(self, terms: Iterable[Term] = TERMS) -> None:
        self._waiting = list(terms)

    def new_in(self, blocks: Iterable[Block | None]) -> list[Term]:
        text = "\n".join(_texts(blocks))
        found = [term for term in self._waiting if re.search(rf"\b(?:{term.pattern})\b", text, re.IGNORECASE)]
        self._waiting = [term for term in self._waiting if term not in found]
        return found


def _texts(blocks: Iterable[Block | None]) -> Iterator[str]:
    for block in blocks:
        match block:
            case str():
                yield block
            case ReportSection():
                yield from (block.title, *block.tags, *_texts(block.blocks))
            case Gallery():
                yield from (text for plot in block.plots for text in (plot.title, plot.caption))
            case Points():
                yield from (text for point in block.points for text in point)
            case Folded():  # Its rows are the user's own text.
                yield from (block.table.title, block.table.note, *block.table.headers)
            case Table():
                yield from (block.title, block.note, *block.headers)
                yield from (cell.text for row in block.rows[:_ROWS_READ] for cell in row)
