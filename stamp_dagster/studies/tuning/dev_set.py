"""The labelled dev draws that a judge is tuned on, and the one way in which its versions are asked about them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.calls.cells import GradingCell, cells_of, prompt_of, second_attempts
from stamp_dagster.calls.watcher import Watcher
from stamp_dagster.core.attempts import last_attempts, reasons_for_stopping
from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.errors import InputError, StoppedError
from stamp_dagster.core.judge_file import RECORDED, Example, JudgeFile
from stamp_dagster.core.settings import Workspace
from stamp_dagster.core.split import DEV, among
from stamp_dagster.core.volume import Volume
from stamp_dagster.formats.lengths import as_stored
from stamp_dagster.record.journal.reading import TUNE_STAGE
from stamp_dagster.record.used_labels import also_among
from stamp_dagster.stats.agreement import Bools, Ints
from stamp_dagster.stats.sampling import seeded_order
from stamp_dagster.studies.grading.draw_choice import draws_to_grade
from stamp_dagster.studies.grading.fit import chosen_checkpoint, count_cuts
from stamp_dagster.studies.grading.outside_a_run import with_own_halts
from stamp_dagster.studies.grading.stages import recorded_attempts
from stamp_dagster.studies.intake.evidence import Evidence, Marks
from stamp_dagster.studies.intake.pairing import Pairing
from stamp_dagster.studies.intake.plan import IntakeStudy
from stamp_dagster.studies.intake.ratings import decided
from stamp_dagster.studies.intake.reuse import note_use
from stamp_dagster.studies.tuning.notes import labellers_notes
from stamp_dagster.studies.tuning.versions import Tuned, Version


class DevSet:
    """Its arrays have an element for each of ``draws``. All calls are booked to the judge that is being tuned."""

    def __init__(
        self, workspace: Workspace, volume: Volume[IntakeStudy], judge: str, criterion: Criterion, watcher: Watcher
    ) -> None:
        self.workspace = workspace
        self.judge = judge
        self.criterion = criterion
        self.watcher = watcher
        hidden = volume.unfit_for_prompts
        self._volume = volume = as_stored(volume.on(DEV))
        self.study = study = with_own_halts(volume.study, TUNE_STAGE)
        self.file = study.judges.get(judge) or JudgeFile(kind=RECORDED)
        self._labels = criterion.rows(volume.labels)
        draws = draws_to_grade(study, volume.draws, self._labels) if self.file.live else volume.draws
        labelled = Evidence(draws, self._labels, volume.gradings, scale=criterion.scale).reference(study)
        self.draws = draws[decided(labelled).counted].reset_index(drop=True)
        if self.draws.empty:
            raise InputError(f"No dev draw of {study.volume} has a label to tune on. Label some first.")
        self.evidence = self._evidence(volume.gradings.head(0))
        self.person = self.evidence.reference(study)
        self.public: Bools = ~(self.draws["held_out"] | also_among(self.draws, hidden)).to_numpy()
        """Whether a draw may be put into a prompt. A copy of one that may not be is no better."""

    def folds(self, count: int) -> Ints:
        """Whole items are dealt out in turn, in a seeded order."""
        items = seeded_order(self.draws["item_id"].unique(), self.study.plan.seed, "tune")
        return np.asarray(pd.Index(items).get_indexer(pd.Index(self.draws["item_id"])) % count, dtype=np.int64)

    @cached_property
    def fitted(self) -> Bools:
        """The half that a prompt is fitted to. Its gain is measured on the other."""
        return np.asarray(self.folds(2) == 0)

    @cached_property
    def recorded(self) -> pd.DataFrame:
        rows = among(self.draws, self.criterion.rows(self._volume.gradings))
        return rows[(rows["judge"] == self.judge) & (rows["repeat"] == 0)]

    @cached_property
    def original_attempts(self) -> pd.DataFrame:
        """Of the judge as it stands. A run of the volume shares them, so neither buys what the other has."""
        if self.file.live:
            attempts = self._ask(Version(self.file), self.draws)
        else:
            attempts = recorded_attempts(self.recorded, self.draws)
        note_use(self.workspace, self.study, self.judge, self.draws, self._labels, attempts)
        return _finished(attempts)

    def attempts(self, version: Version, chosen: Bools) -> pd.DataFrame:
        """Raises ``StoppedError`` if any call is left owed."""
        return _finished(self._ask(version, self.draws[chosen]))

    def marks(self, attempts: pd.DataFrame) -> Marks:
        return self._evidence(attempts).judge(self.judge)

    def against_original(self, version: Marks) -> Pairing:
        cut_draws = self.study.plan.intake.cut_draws
        return Pairing(self.evidence, self.person, version, self.marks(self.original_attempts), cut_draws)

    def validated(self, version: Version, note: str) -> Tuned:
        """With its gain on the half that it was not fitted to, unless the calls for that are stopped."""
        try:
            marks = self.marks(self.attempts(version, ~self.fitted))
        except StoppedError as stop:
            return Tuned(version, note, stopped=str(stop))
        check = self.against_original(replace(marks, asked=~self.fitted))
        return Tuned(version, note, check, "On dev items that it was not fitted to")

    def calls(self, study: IntakeStudy | None = None, judge: str = "") -> JudgeCalls:
        return JudgeCalls(self.workspace, study or self.study, judge or self.judge, TUNE_STAGE, self.watcher)

    def cells(self, draws: pd.DataFrame) -> list[GradingCell]:
        return cells_of(self.study, draws, prompt_of(self.study, self.study.plan.intake.prompt), self.criterion)

    def at_checkpoint(self, file: JudgeFile) -> JudgeFile:
        """At the checkpoint that step two chooses for the judge as it stands."""
        return list(file.by_checkpoint().values())[self._checkpoint]

    def example(self, place: int) -> Example:
        """A public draw, with its label and its labellers' notes."""
        assert self.public[place]
        cell = self.cells(self.draws.iloc[[place]])[0]
        verdict = self.person.scale.value_of(round(self.person.codes[place], 2))
        return Example(
            item_id=cell.item_id,
            criterion_id=cell.criterion_id,
            conversation=cell.case.conversation,
            context=cell.case.context,
            answer=cell.case.answer,
            answer_b=cell.case.answer_b,
            verdict=verdict,
            note=self.notes.get(cell.draw_id, ""),
        )

    @cached_property
    def notes(self) -> dict[str, str]:
        return labellers_notes(self.workspace, self.study, self.criterion, self._labels, self.person)

    @cached_property
    def _checkpoint(self) -> int:
        if not self.file.checkpoint:
            return 0
        with self.calls().caller(self.file) as caller:
            fit = count_cuts(self.study, caller, self._volume.draws, self._volume.labels)
        return list(self.file.by_checkpoint().values()).index(chosen_checkpoint(self.study, self.judge, fit))

    def _ask(self, version: Version, draws: pd.DataFrame) -> pd.DataFrame:
        study = self.study
        file = self.at_checkpoint(version.file)
        if version.template is not None:
            file = file.model_copy(update={"prompt": (name := study.prompt_name(self.judge))})
            study = study.model_copy(update={"templates": study.templates | {name: version.template}})
        cells = self.cells(draws)
        with self.calls(study).caller(file) as caller:
            first = caller.ask(TUNE_STAGE, cells)
            again = [] if caller.stop else second_attempts(cells, first)
            return last_attempts(first, caller.ask(TUNE_STAGE, again)) if again else first

    def _evidence(self, attempts: pd.DataFrame) -> Evidence:
        return Evidence(self.draws, self._labels, attempts, scale=self.criterion.scale)


def _finished(attempts: pd.DataFrame) -> pd.DataFrame:
    if reasons := reasons_for_stopping(attempts):
        raise StoppedError(" ".join(reasons))
    return attempts
