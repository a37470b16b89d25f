"""What a volume has spent, and what it still owes."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from stamp_dagster.core.attempts import reasons_for_stopping
from stamp_dagster.core.figures import Count, Figure, Figures
from stamp_dagster.core.study import Study
from stamp_dagster.core.subject import Needs, Subject
from stamp_dagster.core.tables import Rows
from stamp_dagster.studies.grading.tables import Spend


class SpendLine(NamedTuple):
    judge: str
    stage: str
    calls: int
    usd: float


class Spent(Figure):
    value: float
    n: int
    """Calls."""
    unconfirmed_usd: float
    lines: list[SpendLine]


class Owed(Count):
    reasons: list[str]


def figures(study: Study, spend: Rows[Spend]) -> Figures:
    spend = spend.sort_values(["judge", "stage"])
    rows = spend[["judge", "stage", "calls", "spent_nano"]].to_numpy()
    spent = Spent(
        value=int(spend["spent_nano"].sum()) / 1e9,
        n=int(spend["calls"].sum()),
        unconfirmed_usd=int(spend["unconfirmed_nano"].sum()) / 1e9,
        lines=[SpendLine(judge, stage, int(calls), int(nano) / 1e9) for judge, stage, calls, nano in rows],
        meaning="Dollars that the ledger holds for this volume, over every call ever made for it.",
        formula=f"({' + '.join(map(str, spend['spent_nano'])) or 0}) / 10 ** 9",
    )
    return {"spend/usd": spent.traced(_of_all_judges(study).but(family="spend", tables=("spend",), calls="all"))}


def count_owed(study: Study, paid: Mapping[str, pd.DataFrame]) -> Owed:
    """``paid`` holds the table of every step that makes calls."""
    tables = tuple(name for name in paid if (study.models if name == "answers" else study.partition_judges))
    return Owed(
        value=sum(int(table["stopped"].notna().sum()) for table in paid.values()),
        meaning="Calls that a halt or an outage has left to be made. The volume is complete when there are none.",
        reasons=reasons_for_stopping(*paid.values()),
    ).traced(_of_all_judges(study).but(family="run", tables=tables, calls="owed"))


def _of_all_judges(study: Study) -> Subject:
    return Subject(judges=study.partition_judges, models=tuple(study.models), needs=Needs(verdicts=study.live))
