"""Finds each assertion's own verdict in a promptfoo result, whose ``pass`` mixes them, with latency among them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from pydantic import Field

from stamp_dagster.core.scale import Scale
from stamp_dagster.core.table_options import Threshold
from stamp_dagster.core.words import ERROR, FAIL, OFF_SCALE, PASS
from stamp_dagster.formats.importers.imported import PARTIAL, UNREADABLE
from stamp_dagster.formats.importers.json_models import JsonModel
from stamp_dagster.formats.values import Fields, as_text, without
from stamp_dagster.scales.pass_fail import verdict_of

SET = "assert-set"
COMPARISONS = ("select-best", "max-score")
MODEL_GRADED = re.compile(
    "rubric|g-eval|factuality|model-graded|relevance|context-|similar|classifier|moderation|redteam|goal-success"
)
_SCRIPT = re.compile("javascript|python|ruby|webhook")
_DISTANCE = re.compile("levenshtein|euclidean")
# promptfoo records a grader's fault as a failed assertion, and only the start of its reason tells them apart.
_UNREADABLE = re.compile(
    r"(Could not extract JSON|[\w-]+ produced (a )?malformed response|Model grader produced a malformed"
    r"|No output\s*$|Error parsing (output|response)|Invalid JSON (in|from) (the )?(grader|judge)"
    r"|Factuality checker output did not match|LLM-proposed evaluation \w+ (is|are) not in JSON)",
    re.IGNORECASE,
)
_ERROR = re.compile(
    r"(API (call |response )?error|\w*Error:|Error (calling|running|in|from|invoking)\b|Could not perform remote"
    r"|Request (failed|timed out)|Rate limit(ed:| exceeded)|[\w ]{0,30}API key is not set|Custom function threw"
    r"|(Python|Ruby) code execution failed|Webhook error|Moderation API error|Unknown error fetching)"
)


class Assertion(JsonModel):
    type: str = ""
    metric: str | None = None
    value: Any = None
    weight: Any = None
    threshold: Any = None
    provider: Any = None
    children: list["Assertion"] = Field(default_factory=list, alias="assert")


class _Metadata(JsonModel):
    grader_error: Any = Field(None, alias="graderError")
    rendered: Any = Field(None, alias="renderedAssertionValue")
    assertion_set: Assertion | None = Field(None, alias="assertionSet")


class Grade(JsonModel):
    passed: bool | None = Field(None, alias="pass")
    score: Any = None
    reason: Any = None
    assertion: Assertion | None = None
    metadata: _Metadata | None = None
    parts: list["Grade | None"] | None = Field(None, alias="componentResults")


@dataclass(frozen=True)
class Check:
    """An assertion, with its grade if it was run. Only an ``assert-set`` has parts."""

    assertion: Assertion
    grade: Grade | None = None
    parts: Sequence["Check"] = ()

    @property
    def name(self) -> str:
        return self.assertion.metric or self.assertion.type

    @property
    def outvotes_parts(self) -> bool:
        """Whether it is a set with a threshold, which may pass while a part fails."""
        said = as_text(self.grade and self.grade.reason).startswith("Aggregate score")
        return bool(self.parts) and (said or self.assertion.threshold is not None)

    def leaves(self) -> list["Check"]:
        return [leaf for part in self.parts for leaf in part.leaves()] or [self]


def checks_of(whole: Grade | None, declared: Sequence[Assertion]) -> list[Check]:
    """The checks of a result or a set. With no grades, they are those that the test declared."""
    own = [Check(whole.assertion, whole)] if whole and whole.assertion and whole.assertion.type not in ("", SET) else []
    if own and own[0].assertion.type != "human":  # A person's rating stands beside the assertions' own results.
        return own
    grades = list(_without_copies(list(filter(None, whole.parts or ())))) if whole else []
    # A set's grade doesn't name its assertion, nor does a script's always. Grades come in the order declared.
    in_order = [one for one in declared if one.type not in COMPARISONS][: len(grades)]
    graded = [_check(grade, one or Assertion()) for grade, one in zip_longest(grades, in_order)]
    return [*own, *graded] or [Check(one, None, checks_of(None, one.children)) for one in declared]


def _check(grade: Grade, declared: Assertion) -> Check:
    assertion = grade.assertion or (grade.metadata and grade.metadata.assertion_set) or declared
    if assertion.type != SET and (assertion.type or not grade.parts):
        return Check(assertion, grade)
    return Check(assertion.model_copy(update={"type": SET}), grade, checks_of(grade, declared.children))


def _without_copies(grades: Sequence[Grade]) -> Iterator[Grade]:
    """promptfoo lists the parts of a set or a script again after it, as if they were assertions of their own."""
    copies: list[Grade] = []
    for grade in grades:
        if copies and _is_copy(grade, copies.pop()):
            continue
        copies = list(filter(None, reversed(grade.parts or ())))
        yield grade


def _is_copy(grade: Grade, part: Grade) -> bool:
    alike = (grade.passed, grade.score, grade.reason) == (part.passed, part.score, part.reason)
    return alike and part.assertion in (None, grade.assertion)  # A part with none is given its parent's.


def grading(check: Check, threshold: Threshold | None) -> Fields:
    """``threshold`` is the user's own, which comes before promptfoo's verdict."""
    grade = check.grade or Grade()
    row = {"score": as_text(grade.score), "reason": as_text(grade.reason)}
    if cause := _fault(check):
        return row | {"cause": cause}
    if threshold and isinstance(grade.score, int | float):
        passed: bool | None = threshold.passes(grade.score)
    else:
        passed = _by_score(check.assertion, grade.score) if _passed_by_weight(check) else grade.passed
    return row | ({"cause": PARTIAL} if passed is None else {"verdict": verdict_of(passed)})


def joined(gradings: Sequence[Fields]) -> Fields:
    """Several assertions of one kind must all pass. One real FAIL settles it, even beside an error."""
    return min(gradings, key=lambda row: (FAIL, None, PASS).index(row.get("verdict")))


def score(check: Check, scale: Scale) -> Fields:
    """The assertion's score as its verdict. A grader's fault is recorded as 0, and is no score."""
    row = grading(check, None)
    if row.get("cause") in (ERROR, UNREADABLE):
        return row
    stated = check.grade.score if check.grade else None
    value = scale.read_number(stated, None) if isinstance(stated, int | float) else None
    return without(row, "verdict", "cause") | ({"verdict": value} if value else {"cause": OFF_SCALE})


def lowest(scores: Sequence[Fields]) -> Fields:
    """Of several assertions of one kind. Without all of their scores, the lowest is not known."""
    return min(scores, key=lambda row: float(row.get("verdict", "-inf")))


def _fault(check: Check) -> str | None:
    if (grade := check.grade) is None or grade.passed is None:
        return ERROR
    if check.parts:
        parts = [grading(part, None) for part in check.parts]
        settled = grade.passed or (not check.outvotes_parts and joined(parts).get("verdict") == FAIL)
        return None if settled else next(filter(None, map(_fault, check.parts)), None)
    # A not- assertion turns the fault into a pass, and so does a weight of 0.
    suspect = not grade.passed or check.assertion.type.startswith("not-") or _passed_by_weight(check)
    reason = as_text(grade.reason) if suspect else ""
    if _UNREADABLE.match(reason):
        return UNREADABLE
    return ERROR if (grade.metadata and grade.metadata.grader_error) or _ERROR.match(reason) else None


def _passed_by_weight(check: Check) -> bool:
    """promptfoo passes an assertion of weight 0, whatever it found. It does not do so for a set."""
    return check.assertion.weight == 0 and check.assertion.type != SET and bool(check.grade and check.grade.passed)


def _by_score(assertion: Assertion, score: Any) -> bool | None:
    """Whether the assertion would have passed, or None where its score can't tell."""
    kind = assertion.type
    # Versions differ on whether not- turns a model's or a script's score round, as it does the verdict.
    doubtful = kind.startswith("not-") and (MODEL_GRADED.search(kind) or _SCRIPT.search(kind))
    if doubtful or not isinstance(score, int | float):
        return None
    if isinstance(assertion.threshold, int | float) and not (kind.startswith("not-") or _DISTANCE.search(kind)):
        return score >= assertion.threshold
    return bool(score) if score in (0, 1) else None
