"""One call about a made-up draw, to see that a judge's file works. It shows the judge nothing of the volume's draws."""

from dataclasses import dataclass, replace

from stamp_dagster.calls.caller import Caller
from stamp_dagster.calls.cells import GradingCell, prompt_of
from stamp_dagster.calls.exchange import Case, RawReply, ReplyReading, Request
from stamp_dagster.calls.stops import Stop
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.errors import Problems
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.volume import Volume
from stamp_dagster.record.journal import reading as journal
from stamp_dagster.record.journal.ledger import Ledger
from stamp_dagster.record.versions import keep_versions
from stamp_dagster.studies.grading.outside_a_run import with_judge_alone
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.volume.examples import check_examples

_DRAW_ID = "(made up)"
_MADE_UP = Case(
    criterion="The answer is correct.",
    question="At what temperature does water boil at sea level?",
    context="At sea level, water boils at 100 degrees Celsius.",
    answer="Water boils at 100 degrees Celsius at sea level.",
)
_SECOND_ANSWER = "It boils at about 70 degrees Celsius."


@dataclass(frozen=True)
class Exchange:
    reply: RawReply
    reading: ReplyReading
    cost_usd: float


class TryOut:
    """The judge need not be on the roster, nor the volume sealed. The call is booked to it, and changes no verdict."""

    def __init__(
        self, workspace: Workspace, ledger: Ledger, volume: Volume[IntakeStudy], judge: str, criterion: str | None
    ) -> None:
        study = with_judge_alone(workspace, volume.study, judge, journal.TRY_STAGE)
        check_examples(volume, study.judges, problems := Problems())
        problems.raise_if_any()
        self._caller = Caller(workspace, ledger, study, judge, study.judges[judge])
        chosen = study.criteria[0] if criterion is None else study.criterion_named(criterion)
        case = replace(
            _MADE_UP,
            criterion=_public_wording(volume, chosen) or _MADE_UP.criterion,
            scale=chosen.scale,
            answer_b=_SECOND_ANSWER * chosen.scale.compares,
            reading=study.reading,
        )
        earlier = len(journal.tries(ledger, self._caller.account, journal.TRY_STAGE))  # So that it is a fresh call.
        self._cell = GradingCell(_DRAW_ID, case, prompt_of(study, study.prompt_name(judge)), False, repeat=earlier)
        self.request: Request = self._caller.request(self._cell)

    def send(self, watcher: Watcher) -> tuple[Exchange | None, Stop | None]:
        """The last try, if any was sent, and why it gave no result."""
        caller = replace(self._caller, watcher=watcher)
        keep_versions(caller.workspace, caller.study.volume, {})
        with watcher.catching_interrupts():
            caller.ask(journal.TRY_STAGE, [self._cell])
        if not (tries := journal.tries(caller.ledger, caller.account, journal.TRY_STAGE)[self._cell.repeat :]):
            return None, caller.stop
        cost_usd = sum(one.cost_nano for one in tries) / 1e9
        return Exchange(RawReply.from_journal(tries[-1]), caller.read(self._cell, tries[-1]), cost_usd), caller.stop


def _public_wording(volume: Volume[IntakeStudy], criterion: Criterion) -> str:
    """The plan's own, unless it may be about held-out items alone."""
    public = volume.draws[~volume.draws["held_out"]]
    if criterion.id:
        return (criterion.text.strip() if len(public) else "") or criterion.id
    text = volume.study.plan.criterion
    return text if (public["criterion"] == text).any() else ""
