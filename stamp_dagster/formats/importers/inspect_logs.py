"""Inspect AI's logs. A sample is an item, each epoch a draw of it, and each scorer a judge."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.words import ERROR, FAIL, PASS, squash
from stamp_dagster.formats.archives import Archive
from stamp_dagster.formats.grids import json_document
from stamp_dagster.formats.held_out import is_held_out
from stamp_dagster.formats.importers.imported import CUT_SHORT, NO_ANSWER, PARTIAL, UNREADABLE, GradingKey, Imported
from stamp_dagster.formats.importers.inspect_samples import Sample, SampleScore, draw_of
from stamp_dagster.formats.importers.json_models import JsonModel, validated
from stamp_dagster.formats.importers.names import LoggedJudge
from stamp_dagster.formats.importers.request import ImportRequest
from stamp_dagster.formats.limits import MAX_JSON_BYTES, MAX_UNPACKED_LOG_BYTES
from stamp_dagster.formats.values import Fields, as_text, list_of, without
from stamp_dagster.formats.verdict_words import grading

TOOL = "Inspect AI"
_GRADES = {"C": PASS, "I": FAIL, "N": FAIL, "true": PASS, "false": FAIL}
_NO_GRADE = "Grade not found in model output"
_ASK_NO_MODEL = ("includes", "match", "pattern", "answer", "exact", "f1", "choice")
_WRITTEN_IN_THE_RUN = ("input", "messages", "output", "events", "events_data", "attachments", "store", "scores")
"""What a model or a scorer wrote is not searched for a held-out mark."""


class _Scorer(JsonModel):
    name: str
    options: dict[str, Any] | None = None


class _Model(JsonModel):
    model: str = ""
    config: dict[str, Any] | None = None


class _Eval(JsonModel):
    task: str
    model: str = ""
    scorers: list[_Scorer] | None = None
    model_roles: dict[str, _Model | list[_Model] | str] | None = None


class _Header(JsonModel):
    status: str = "started"
    eval: _Eval


@dataclass(frozen=True)
class _ScoreValue:
    """One value of a sample's score. A scorer that gives several named values is a judge for each."""

    number: int
    draw_id: str
    scorer: str
    name: str
    value: Any
    score: SampleScore
    by_a_person: bool


def is_log(document: Any) -> bool:
    return isinstance(document, dict) and isinstance(document.get("eval"), dict)


def read_eval(source: Source, request: ImportRequest) -> Imported:
    archive = Archive(source, f"an {TOOL} log", limit=MAX_UNPACKED_LOG_BYTES)

    def member(name: str) -> Any:
        return json_document(archive.read(name, limit=MAX_JSON_BYTES))

    # A run that was interrupted has only its journal.
    if not (header := next((name for name in ("header.json", "_journal/start.json") if name in archive.members), None)):
        raise archive.damaged("it has no header.json")
    samples = sorted(name for name in archive.members if name.startswith("samples/") and name.endswith(".json"))
    return _read(source.name, member(header), map(member, samples), request)


def read_json(name: str, document: dict[str, Any], request: ImportRequest) -> Imported:
    samples = document.get("samples")
    return _read(name, document, samples if isinstance(samples, list) else [], request)


def _read(name: str, header: Any, samples: Iterable[Any], request: ImportRequest) -> Imported:
    log = validated(_Header, header, name, TOOL)
    found = Imported([f"{name}: an {TOOL} log"])
    about = [(part.get("metadata"), {"tags": part.get("tags")}) for part in (header, header["eval"])]
    all_held_out = is_held_out(name, about, header["eval"].get("task_args"))
    given: list[_ScoreValue] = []
    called: dict[str, set[str]] = {}
    unscored: dict[str, str] = {}
    for number, raw in enumerate(samples, 1):
        where = f"{name}, sample {number}"
        sample = validated(Sample, raw, where, TOOL)
        if sample.invalidation:
            found.left_out["samples that were marked invalid"] += 1
            continue
        draw = {"item_id": f"{log.eval.task}/{sample.id}", **draw_of(sample, found), "model": log.eval.model}
        of_turns = [turn.metadata for turn in sample.turns]
        draw["held_out"] = is_held_out(where, without(raw, *_WRITTEN_IN_THE_RUN), of_turns) or all_held_out
        draw_id = found.add_draw(f"{draw['item_id']}/{log.eval.model}/{sample.epoch}", draw)
        if draw["finish"] in ("max_tokens", "model_length"):
            found.notes[CUT_SHORT] += 1
        if sample.error:
            unscored[draw_id] = ERROR if draw["answer"] else NO_ANSWER
            found.notes["samples that ended in an error, where a missing score is unusable"] += 1
        given += _scores(number, draw_id, sample, found)
        for scorer, models in sample.models_called().items():
            called.setdefault(scorer, set()).update(models)
    if not found.draws:
        raise InputError(f"{name}: the log has no samples, and its status is {quote(log.status)}. Run it again.")
    scorers = {one.name: one.scorer for one in given if not one.by_a_person}
    scorers |= {one.name: one.name for one in log.eval.scorers or () if unscored and one.name not in scorers.values()}
    judges = {judge: _judge(judge, scorer, log.eval, called) for judge, scorer in scorers.items()}
    found.judges.update(judges.values())
    _add_verdicts(name, given, judges, request, found)
    for judge in judges.values():
        if request.keeps(*judge.names):
            for draw_id, cause in unscored.items():
                found.gradings.setdefault(GradingKey(draw_id, judge.full_name), {"cause": cause})
    if not found.gradings:
        found.notes[f"draws of {name}, which has no scores"] = len(found.draws)
    if log.status != "success":
        found.notes[f"draws of {name}, whose status is {quote(log.status)}, so it may lack samples"] = len(found.draws)
    return found


def _scores(number: int, draw_id: str, sample: Sample, found: Imported) -> Iterator[_ScoreValue]:
    for scorer, score in (sample.scores or {}).items():
        by_a_person = sample.was_added(scorer, score)
        if not by_a_person and score.history and (first := score.history[0]).get("value", "UNCHANGED") != "UNCHANGED":
            # A person's correction would flatter the judge.
            score = SampleScore(value=first["value"], explanation=first.get("explanation"), reason=first.get("reason"))
            found.left_out["edits to scores, since the scorer's own is the one on trial"] += 1
        if isinstance(score.value, list):
            found.left_out[f"scores by {scorer}, which are lists"] += 1
            continue
        named = isinstance(score.value, dict)
        values = {f"{scorer}.{key}": one for key, one in score.value.items()} if named else {scorer: score.value}
        yield from (_ScoreValue(number, draw_id, scorer, name, one, score, by_a_person) for name, one in values.items())


def _judge(name: str, scorer: str, run: _Eval, called: dict[str, set[str]]) -> LoggedJudge:
    """The events show which models a scorer called. Without them, its options and the model roles must tell."""
    roles = {role: _models(bound) for role, bound in (run.model_roles or {}).items()}
    options = next((one.options or {} for one in run.scorers or () if one.name == scorer), {})
    role = options.get("model_role") or "grader"
    own = _models(options.get("model"))
    meant = own or roles.get(as_text(role.get("name") if isinstance(role, dict) else role), [])
    models = called.get(scorer, set() if scorer in _ASK_NO_MODEL else {one.model for one in meant})
    known = [one for one in meant if one.model in models] or [one for bound in roles.values() for one in bound]
    return LoggedJudge.graded_by(name, models, [one.config or {} for one in known if one.model in models])


def _models(given: Any) -> list[_Model]:
    """A model is given by its name or with its settings, alone or in a list."""
    models = list_of(given or None)
    return [_Model(model=m) if isinstance(m, str) else validated(_Model, m, "A scorer's model", TOOL) for m in models]


def _add_verdicts(
    name: str, given: list[_ScoreValue], judges: dict[str, LoggedJudge], request: ImportRequest, found: Imported
) -> None:
    may_quote = request.may_quote(found)
    labellers = set(map(squash, request.layout.labels))
    for one in given:
        try:
            if one.by_a_person and labellers & {squash(one.name), squash(request.layout.parts(one.name).who)}:
                if verdict := _grading(one, one.name, request, may_quote).get("verdict"):
                    found.add_label(one.draw_id, one.name, {"verdict": verdict})
                    found.notes["labels added to a log that shows its scorers' verdicts, so they are not blind"] += 1
                else:
                    found.left_out["scores that a person added, which give no verdict"] += 1
            elif one.by_a_person:
                found.left_out[f"scores that a person added as {one.name}, which --label does not name"] += 1
            elif request.admits(found, f"scores by {one.name}", *(judge := judges[one.name]).names):
                row = _grading(one, request.threshold_name(judge), request, may_quote)
                found.add_grading(one.draw_id, judge.full_name, row)
        except ValueError as error:
            where = f"{name}, sample {one.number}, scorer {quote(one.name)}"
            raise InputError(f"{where}: {error} Or name the others with --judge.") from None


def _grading(given: _ScoreValue, name: str, request: ImportRequest, may_quote: bool) -> Fields:
    row = {"score": as_text(given.value), "reason": as_text(given.score.explanation)}
    # Older versions record a grader's unreadable reply as I, for incorrect.
    if row["reason"].startswith(_NO_GRADE) or given.score.reason == "grader_failed":
        return row | {"cause": UNREADABLE}
    if given.value is None or given.score.reason == "scoring_failed":
        return row | {"cause": ERROR}
    scale = request.layout.scale
    if row["score"] in (*_GRADES, "P") and scale.is_numeric:  # As Inspect's own metrics count them.
        worst, best = scale.merit_range
        score = {PASS: best, FAIL: worst}.get(_GRADES.get(row["score"], ""), (worst + best) / 2)
        return row | {"verdict": scale.value_of(score)}
    if row["score"] in (*_GRADES, "P") and scale.takes_thresholds:
        with suppress(ValueError):  # The user's own words come first.
            return row | {"verdict": request.verdict(given.value, name, label=given.by_a_person)}
        return row | ({"verdict": _GRADES[row["score"]]} if row["score"] != "P" else {"cause": PARTIAL})
    return row | grading(request.verdict(given.value, name, label=given.by_a_person, may_quote=may_quote))
