"""What ``stamp import`` prints: what it read, what the volume holds, and what was left out."""

from collections.abc import Iterator

from stamp_dagster.core.study import Study
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import FAIL
from stamp_dagster.formats.importers.imported import Imported
from stamp_dagster.scales.pass_fail import PASS_FAIL


def summary(volume: Volume[Study], found: Imported) -> Iterator[str]:
    draws = volume.draws
    labels = volume.labels
    gradings = volume.gradings
    name = volume.study.volume
    yield from found.read
    yield f"\nImported as assets/{name}:"
    yield (
        f"  draws: {len(draws):,}, of {draws['item_id'].nunique():,} items "
        f"({draws['held_out'].sum():,} held out, {(draws['messages'] != '').sum():,} with a conversation)"
    )
    criteria = volume.study.plan.criteria
    if criteria:
        yield f"  criteria: {', '.join(criteria)}"
    counts_fails = all(one.scale == PASS_FAIL.name for one in criteria.values())
    for who, rows in labels.groupby("labeller"):
        fails = f" ({(rows['verdict'] == FAIL).sum():,} FAIL)" if counts_fails else ""
        yield f"  labels by {who}: {len(rows):,}{fails}"
    for judge, rows in gradings.groupby("judge"):
        scored = rows[rows["repeat"] == 0]
        fails = f"{(scored['verdict'] == FAIL).sum():,} FAIL, " if counts_fails else ""
        flaws = f"{scored['verdict'].isna().sum():,} unusable, {scored['truncated'].sum():,} cut"
        repeats = f", and {len(rows) - len(scored):,} repeats" if len(rows) > len(scored) else ""
        yield f"  gradings by {judge}: {len(scored):,} ({fails}{flaws}){repeats}"
    yield "Left out:" if +found.left_out else "Nothing was left out."
    yield from (f"  {what}: {count:,}" for what, count in (+found.left_out).items())
    yield from (f"Note: {what}: {count:,}" for what, count in (+found.notes).items())
    repeated = tuple(warning.partition(": ")[2] for warning in volume.study.warnings)
    yield from (f"Note: {warning}" for warning in found.warnings if not warning.endswith(repeated))
    yield from (f"Note: {warning}" for warning in volume.study.warnings)
    if labels.empty:
        yield f"\nA judge is scored against a person's labels, and assets/{name} has none yet."
    else:
        yield f"\nNext: stamp run {name}"
