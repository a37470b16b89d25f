"""Gathers a volume's figures into the document that is published."""

from collections.abc import Sequence
from typing import Any

from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.figures import Figures
from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.core.seats import SeatEntry
from stamp_dagster.core.study import Study
from stamp_dagster.record.seat_rules import decision_on, holders, standing_removal

_FACTS = {
    *("kind", "prompt", "function", "filed", "maker", "weights_published", "licence", "context_tokens"),
    *("own_hardware", "published", "price", "data_terms", "tuned_from", "fail_threshold"),
}


def gather_results(study: Study, figures: Figures, seats: Sequence[SeatEntry] = ()) -> Results:
    owed = figures.get("run/owed")
    return Results(
        volume=study.volume,
        complete=not (owed and owed.value),
        title=study.plan.title or study.volume,
        credit=study.plan.credit,
        # Without their texts, which may be about held-out items alone.
        criteria={name: one.model_copy(update={"text": ""}) for name, one in study.plan.criteria.items()},
        reference=study.reference,
        judges=(
            *([] if any(study.plan.criteria) else [Entrant.baseline(study.plan.criteria.get("", CriterionSettings()))]),
            *(_entrant(study, figures, j, seats) for j in study.roster),
        ),
        seals=study.seals,
        split=study.split,
        warnings=study.warnings,
        sources=study.sources,
        figures=figures,
    )


def _entrant(study: Study, figures: Figures, name: str, seats: Sequence[SeatEntry]) -> Entrant:
    facts: dict[str, Any] = {}
    if file := study.judges.get(name):
        if fit := figures.get(f"fit/{name}/exact"):
            file = file.by_checkpoint()[fit["way"]]
        facts = file.model_dump(mode="json", include=_FACTS, exclude_none=True)
    seat = holders(seats).get(name)
    removal = standing_removal(seats, name)
    is_later = removal and study.seals and removal.at > study.seals[0].at
    return Entrant(
        name=name,
        role="seated" if name in study.seated else "candidate",
        tier_one=study.plan.judges is not None and name == study.plan.judges.tier_one,
        model=file.model if file else "",
        file=facts,
        seat=seat.first if seat else None,
        review_due=seat.review_due if seat else None,
        decision=decision_on(seats, name, study.volume),
        removal=removal if name in study.seated or is_later else None,
    )
