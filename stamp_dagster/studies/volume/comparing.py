"""What the commands that set two judges or two models side by side have in common."""

from typing import Any

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.figures import Figure
from stamp_dagster.core.tables import Tables
from stamp_dagster.report.opening import MAY_CHANGE
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import IntakeStudy

Compared = dict[str, Any]
"""One criterion's part of what ``--json`` prints."""


def evidence_on(study: IntakeStudy, tables: Tables, criterion: Criterion) -> Evidence:
    return Evidence.of(study, *(tables[name] for name in Evidence.TABLES)).on(criterion)


def json_entry(figure: Figure) -> dict[str, Any]:
    """With null for each usual number that it lacks, so that a script can count on the keys."""
    return dict.fromkeys(["value", "low", "high", "n"]) | figure.entry()


def which_is_better(compared: Compared) -> str:
    return f"{compared['better']} is better." if compared["better"] else "Neither is shown to be better."


def caveats(compared: Compared) -> list[str]:
    sentences = ["This is exploratory."] if compared["difference"]["exploratory"] else []
    return sentences if compared["complete"] else [*sentences, MAY_CHANGE]
