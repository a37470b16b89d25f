"""Refuses worked examples that are held out here, or test items. A prompt would carry them to any judge."""

from collections.abc import Mapping

from stamp_dagster.calls.cells import cells_of, is_example_of
from stamp_dagster.calls.prompts import SCREEN
from stamp_dagster.core.errors import Problems
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.volume import Volume
from stamp_dagster.studies.intake.plan import IntakeStudy


def check_examples(volume: Volume[IntakeStudy], files: Mapping[str, JudgeFile], problems: Problems) -> None:
    study = volume.study
    for judge, file in files.items():
        if not (file.live and file.example):
            continue
        hidden = volume.unfit_for_prompts
        alike = hidden[hidden["answer"].isin([one.answer for one in file.example])]
        cells = [cell for criterion in study.criteria for cell in cells_of(study, alike, SCREEN, criterion)]
        for number, example in enumerate(file.example, 1):
            if same := [cell for cell in cells if is_example_of(example, cell.case)]:
                what = "is held out" if any(cell.held_out for cell in same) else "is a test item"
                remedy = "Remove that example, or tune the judge again."
                problems.add(f"resources/judges/{judge}.toml", f"example {number} {what} in {study.volume}. {remedy}")
