"""promptfoo's JSON output. A test case is an item, each result a draw, and each kind of assertion a judge."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from pydantic import Field

from stamp_dagster.core.errors import InputError
from stamp_dagster.core.words import ERROR, squash
from stamp_dagster.formats.conversations import read_conversation
from stamp_dagster.formats.held_out import is_held_out
from stamp_dagster.formats.importers import promptfoo_grades as grades
from stamp_dagster.formats.importers.imported import CUT_SHORT, NO_ANSWER, Imported, LabelKey
from stamp_dagster.formats.importers.json_models import JsonModel, validated
from stamp_dagster.formats.importers.names import LoggedJudge
from stamp_dagster.formats.importers.promptfoo_grades import Assertion, Check, Grade, checks_of
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.importers.turns import MEDIA, asked, text_of, turn_of
from stamp_dagster.formats.items import item_of
from stamp_dagster.formats.values import Fields, as_text, without
from stamp_dagster.scales.pass_fail import verdict_of

TOOL = "promptfoo"
_NOT_JUDGES = ("latency", "cost", "perplexity", "perplexity-score", *grades.COMPARISONS)
_RUBRICS = ("llm-rubric", "g-eval", "factuality", "model-graded-closedqa", "model-graded-factuality")


class _Case(JsonModel):
    vars: dict[str, Any] | None = None
    assertions: list[Assertion] | None = Field(None, alias="assert")
    options: dict[str, Any] | None = None


class _Response(JsonModel):
    output: Any = None
    finish: str | None = Field(None, alias="finishReason")
    metadata: dict[str, Any] | None = None
    audio: Any = None
    video: Any = None
    images: Any = None


class _Result(JsonModel):
    test: int | None = Field(None, alias="testIdx")
    column: int | None = Field(None, alias="promptIdx")
    prompt: dict[str, Any] | None = None
    provider: dict[str, Any] | None = None
    response: _Response | None = None
    grade: Grade | None = Field(None, alias="gradingResult")
    case: _Case = Field(default_factory=_Case, alias="testCase")
    vars: dict[str, Any] | None = None


def results_in(document: Any) -> list[Any] | None:
    results = document.get("results") if isinstance(document, dict) else None
    if isinstance(results, dict):
        results = results.get("results")
    elif results is not None and "version" not in document:
        return None
    return results if isinstance(results, list) else None


def read_results(name: str, document: dict[str, Any], request: ImportRequest) -> Imported:
    if not (results := results_in(document)):
        raise InputError(f"{name}: the evaluation has no results. Run it again, and export it.")
    if not ((scale := request.layout.scale).takes_thresholds or scale.is_numeric):
        raise InputError(f"{name}: {TOOL}'s assertions give a pass and a score, and no {scale.name}. Change --scale.")
    found = Imported([f"{name}: {TOOL}'s output"])
    config = document["config"] if isinstance(document.get("config"), dict) else {}
    all_held_out = is_held_out(name, document.get("metadata"), config.get("metadata"), config.get("tags"))
    for number, raw in enumerate(results, 1):
        where = f"{name}, result {number}"
        result = validated(_Result, raw, where, TOOL)
        checks = checks_of(result.grade, result.case.assertions or ())
        draw = _draw(result, found) | {"criterion": _criterion(result, checks, found)}
        # What a model wrote is not searched for a mark.
        test = without(raw.get("testCase", {}), "assert", "providerOutput")
        about = without(raw, "prompt", "response", "gradingResult", "namedScores", "testCase")
        draw["held_out"] = is_held_out(where, about, test) or all_held_out
        place = f"result-{number}" if result.test is None else f"test-{result.test}/prompt-{result.column or 0}"
        draw_id = found.add_draw(place, draw)
        if draw["finish"] == "length":
            found.notes[CUT_SHORT] += 1
        by_name: dict[str, list[Check]] = {}
        for check in _checks_with_verdicts(checks, request, found):
            if check.assertion.type == "human" and check.grade and check.grade.passed is not None:
                found.labels[LabelKey(draw_id, "promptfoo-reviewer")] = {"verdict": verdict_of(check.grade.passed)}
            else:
                by_name.setdefault(check.name, []).append(check)
        for alike in by_name.values():
            for judge, own in _by_grader(alike, result.case).items():
                found.judges.add(judge)
                if request.admits(found, f"{judge.name} assertions", *judge.names, count=len(own)):
                    found.add_grading(draw_id, judge.full_name, _grading(judge, own, draw, request))
    found.notes["labels from promptfoo's viewer, which shows the verdicts, so they are not blind"] = len(found.labels)
    return found


def _grading(judge: LoggedJudge, checks: Sequence[Check], draw: Fields, request: ImportRequest) -> Fields:
    """One verdict from all of a judge's checks of a draw."""
    missing = {"cause": ERROR if draw["answer"] else NO_ANSWER}
    if (scale := request.layout.scale).is_numeric:
        return grades.lowest([grades.score(check, scale) if check.grade else missing for check in checks])
    threshold = request.options.threshold(request.threshold_name(judge))
    return grades.joined([grades.grading(check, threshold) if check.grade else missing for check in checks])


def _checks_with_verdicts(checks: Sequence[Check], request: ImportRequest, found: Imported) -> Iterator[Check]:
    """The checks that give a verdict on the answer. A set with neither a threshold nor a name only groups others."""
    # A part that the user asks for is read too, unless it would change the verdict of a check outside its set.
    wanted = request.named_judges - {squash(check.name) for check in checks}
    for check in checks:
        if check.outvotes_parts:
            named = [part for part in check.parts if squash(part.name) in wanted]
            found.left_out["parts of an assert-set whose threshold gives the verdict"] += len(check.parts) - len(named)
            yield from (check, *named)
        elif check.parts:
            if check.assertion.metric:
                yield check
            yield from _checks_with_verdicts(check.parts, request, found)
        elif check.assertion.type in _NOT_JUDGES:
            found.left_out[f"{check.assertion.type} assertions, which do not grade an answer by its own words"] += 1
        elif not check.name:
            found.left_out["grades that name no assertion"] += 1
        else:
            if check.grade and check.grade.parts and check.assertion.type != "human":
                found.left_out["parts of an assertion that gives its own verdict"] += len(check.grade.parts)
            yield check


def _by_grader(alike: Sequence[Check], case: _Case) -> dict[LoggedJudge, list[Check]]:
    """Checks of one name are a judge for each grader. Those that ask no model count towards every one."""
    default = (case.options or {}).get("provider")
    judges: dict[LoggedJudge, list[Check]] = {}
    for check in alike:
        asking = (leaf.assertion for leaf in check.leaves() if grades.MODEL_GRADED.search(leaf.assertion.type))
        providers = [_provider(one.provider or default) for one in asking]
        models = [as_text(one.get("label") or one.get("id") or one.get("modelName")) or "default" for one in providers]
        settings = [one["config"] for one in providers if isinstance(one.get("config"), dict)]
        settings += [{"id": one["id"]} for one in providers if one.get("label") and "id" in one]
        judges.setdefault(LoggedJudge.graded_by(check.name, models, settings), []).append(check)
    shared = judges.pop(LoggedJudge(alike[0].name), [])
    return {judge: [*own, *shared] for judge, own in judges.items()} or {LoggedJudge(alike[0].name): shared}


def _provider(given: Any) -> dict[str, Any]:
    """A grader is an id, an object with one, or either of those under the kind of work that it does."""
    if isinstance(given, dict):
        given = given.get("text") or given.get("embedding") or given
    return given if isinstance(given, dict) else {"id": given}


def _draw(result: _Result, found: Imported) -> Fields:
    prompt = as_text((result.prompt or {}).get("raw"))
    provider = result.provider or {}
    response = result.response or _Response()
    found.left_out[MEDIA] += sum(map(bool, (response.audio, response.video, response.images)))
    has_calls = bool((response.metadata or {}).get("toolCalls"))
    found.left_out["answers' tool calls that only the provider's metadata holds"] += has_calls
    # Each repeat of a test has its own number, and each prompt words it anew, so its variables name the item.
    variables = {key: value for key, value in (result.case.vars or result.vars or {}).items() if key[:2] != "__"}
    return {
        "item_id": item_of(as_text(dict(sorted(variables.items()))) if variables else prompt),
        **asked(_turns(prompt, found)),
        "answer": text_of(response.output, found),
        "model": as_text(provider.get("label") or provider.get("id")),
        "finish": response.finish,
    }


def _turns(prompt: str, found: Imported) -> list[Fields]:
    """A chat prompt is a JSON list of turns. Any other prompt is the user's one turn, whole."""
    with suppress(ValueError, TypeError, RecursionError):
        if (given := json.loads(prompt)) and all(isinstance(one, dict) for one in given):
            read_conversation(as_text([turn_of(one, Imported()) for one in given]))
            return [turn_of(one, found) for one in given]
    return [{"role": "user", "content": prompt}]


def _criterion(result: _Result, checks: Sequence[Check], found: Imported) -> str:
    """The rubrics as the grader read them, with their variables and files filled in."""
    graded = [leaf for check in checks for leaf in check.leaves()]
    declared = [leaf for check in checks_of(None, result.case.assertions or ()) for leaf in check.leaves()]
    rendered = {
        as_text(one.assertion.value): as_text(one.grade.metadata.rendered)
        for one in graded
        if one.assertion.type in _RUBRICS and one.grade and one.grade.metadata
    }
    rubrics = [as_text(one.assertion.value) for one in declared or graded if one.assertion.type in _RUBRICS]
    found.notes["criteria that are still a template or a file's name, as the export has no more"] += any(
        not rendered.get(one) and ("{{" in one or one.startswith("file://")) for one in rubrics
    )
    return "\n".join(dict.fromkeys(rendered.get(one) or one for one in rubrics))
