"""What a volume is likely to cost, and a cap that it can finish under. It makes no paid call."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from math import ceil, inf
from typing import NamedTuple

import pandas as pd

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell
from stamp_dagster.calls.costs import BYTES_PER_TOKEN, USUAL_OUTPUT_TOKENS
from stamp_dagster.calls.kinds import make_judge
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.figures import Figures
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import account_of
from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.studies.collection.questions import bank_in_use, question_cells, stored_bank
from stamp_dagster.studies.grading.fit import chosen_checkpoint, count_cuts
from stamp_dagster.studies.grading.stages import grading_cells, steadiness_cells
from stamp_dagster.studies.grading.tables import Fit
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.step_two import fit_figures, may_be_graded

ENOUGH_REPLIES = 5
MARGIN = 1.5
RETRIED_SHARE = 0.1
LOOK_UP_SECONDS = 10


@dataclass(frozen=True)
class CostEstimate:
    """The calls that one judge or model still has to make."""

    judge: str
    fit: Figures = field(default_factory=dict)
    ends_early: bool = False
    withheld: int = 0
    calls: int = 0
    likely_usd: float = 0.0
    worst_usd: float = 0.0
    allowance_usd: float = 0.0
    """Its part of a suggested cap."""
    from_replies: bool = False
    at_once: int = 0
    """How many of its paid calls can be in flight together."""
    at_once_usd: float = 0.0
    """The most that they reserve."""
    key_limit_usd: float | None = None
    """What its service will still let its key spend: infinity if it sets no limit, None if it does not say."""


def estimate_volume(
    workspace: Workspace, volume: Volume[IntakeStudy], other_studies: Sequence[Callable[..., list[GradingCell]]]
) -> list[CostEstimate]:
    """Each model's, and then each judge's. ``other_studies`` holds each study's ``cells_to_budget_for``."""
    study = volume.study
    if not study.callees:
        return []
    with Ledger(workspace.record) as ledger:
        callers = {name: Caller(workspace, ledger, study, name, file) for name, file in study.callees.items()}
        of_models = [_of_model(volume, model, callers[account_of(model)]) for model in study.models]
        if not study.called:
            return of_models
        so_far = as_stored(volume.in_use())
        fits = {judge: count_cuts(study, callers[judge], so_far.draws, so_far.labels) for judge in study.live}
        going = {judge for judge, fit in fits.items() if may_be_graded(study, judge, so_far.draws, so_far.labels, fit)}

        def of_judges(expected: Volume[IntakeStudy]) -> Iterator[CostEstimate]:
            first = grading_cells(study, expected.draws, expected.labels)
            trial = first + steadiness_cells(study, expected.draws, expected.labels)
            for judge in study.called:
                caller = callers[judge]
                fit = fits.get(judge, Fit.no_rows())
                goes = judge in going
                planned = [*trial] if goes else []
                planned += [cell for cells in other_studies for cell in cells(expected, caller, fits, on_trial=goes)]
                costs = estimate_calls(replace(caller, file=chosen_checkpoint(study, judge, fit)), planned)
                if judge in fits:
                    withheld = len({cell.draw_id for cell in first if not caller.may_see(cell)})
                    costs = replace(costs, fit=fit_figures(fit), ends_early=not (goes or planned), withheld=withheld)
                yield costs

        if volume.to_come is None or volume.to_come.empty:
            return [*of_models, *of_judges(so_far)]
        longest, usual = (of_judges(_with_made_up_answers(volume, most)) for most in (inf, USUAL_OUTPUT_TOKENS))
        return [*of_models, *(replace(a, likely_usd=b.likely_usd) for a, b in zip(longest, usual, strict=True))]


def _of_model(volume: Volume[IntakeStudy], model: str, caller: Caller) -> CostEstimate:
    cells = question_cells(volume.study, model, bank_in_use(volume.study, stored_bank(volume)))
    return replace(estimate_calls(caller, cells), withheld=sum(not caller.may_see(cell) for cell in cells))


def _with_made_up_answers(volume: Volume[IntakeStudy], most_tokens: float) -> Volume[IntakeStudy]:
    """Each answer that is still to come is as long as its model may make it, up to this many tokens."""
    assert volume.to_come is not None
    sizes = {name: int(min(file.max_tokens, most_tokens)) for name, file in volume.study.models.items()}
    texts = {name: "x" * BYTES_PER_TOKEN * tokens for name, tokens in sizes.items()}
    columns = {"answer": "model", "answer_b": "model_b"}
    made = {answer: volume.to_come[model].map(texts) for answer, model in columns.items() if model in volume.to_come}
    draws = pd.concat([volume.draws, volume.to_come.assign(**made)], ignore_index=True)
    return as_stored(replace(volume, draws=draws).in_use())


def estimate_calls(caller: Caller, cells: list[GradingCell]) -> CostEstimate:
    """Before a judge's first replies, only the worst case is safe: one that reasons can cost ten times the estimate."""
    every = caller.calls(cells)
    calls = caller.missing(every)
    replies, mean = journal.mean_cost_nano(caller.ledger, caller.account)
    worst = sum(call.reserved_nano for call in calls)
    known = replies >= ENOUGH_REPLIES
    likely = mean * len(calls) if known else sum(call.likely_nano for call in calls)
    allowance = min(worst, MARGIN * likely) if known else worst
    # Unusable replies are asked about again, and the very last call needs room for its whole reservation.
    allowance += RETRIED_SHARE * (allowance + mean * replies) + max((call.reserved_nano for call in every), default=0)
    estimate = CostEstimate(
        caller.name,
        calls=len(calls),
        likely_usd=likely / 1e9,
        worst_usd=worst / 1e9,
        allowance_usd=allowance / 1e9,
        from_replies=known,
    )
    if not calls:
        return estimate
    service = _look_up_service(caller)
    dearest = nlargest(service.concurrency, (call.reserved_nano for call in calls if call.reserved_nano))
    return replace(estimate, at_once=len(dearest), at_once_usd=sum(dearest) / 1e9, key_limit_usd=service.key_limit_usd)


class _Service(NamedTuple):
    concurrency: int
    key_limit_usd: float | None


def _look_up_service(caller: Caller) -> _Service:
    """What a judge's service says of itself, for free. One that is not the own hardware it claims to be is refused."""
    caller.refuse_if_hosted()
    impatient = caller.file.model_copy(update={"timeout_seconds": LOOK_UP_SECONDS})
    judge = make_judge(caller.name, impatient, caller.workspace.root)
    try:
        judge.require_key()
    except InputError:  # A volume can be checked before its keys are set.
        return _Service(judge.concurrency, None)

    async def look_up() -> _Service:
        async with judge:
            await judge.confirm_local()
            return _Service(judge.concurrency, await judge.key_limit_usd())

    return asyncio.run(look_up())


def spent_usd(workspace: Workspace, volume: str) -> float:
    return (journal.read_journal(workspace.record, journal.spent_by_volume) or {}).get(volume, 0) / 1e9


def suggested_cap_usd(spent_usd: float, estimates: list[CostEstimate], halt_at: float) -> float:
    return ceil((spent_usd + sum(one.allowance_usd for one in estimates)) / halt_at * 100) / 100
