"""Makes an asset of a step, with its dependencies, its checks and its data version."""

import warnings
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import dagster as dg
import pandas as pd
from pandera.errors import SchemaErrors

from stamp_dagster.assets.columns import column_schema
from stamp_dagster.assets.metadata import Show, metadata_of, preview
from stamp_dagster.calls.access import JudgeCalls
from stamp_dagster.calls.stops import Stop, StopKind
from stamp_dagster.core.figures import to_table
from stamp_dagster.core.step import Step
from stamp_dagster.pipeline import begin_run, graph, run_step
from stamp_dagster.publishing.draft import draw_report
from stamp_dagster.resources.dagster_internals import tag_run
from stamp_dagster.resources.judges import JudgesResource
from stamp_dagster.resources.partitions import Partition, partitions_def, register
from stamp_dagster.resources.warehouse import Stamped, Warehouse
from stamp_dagster.warehouse.freshness import PLAN, Freshness, code_digest
from stamp_dagster.warehouse.parquet import Part, Stamp
from stamp_dagster.warehouse.stored import read_parts

PAID_TAG = "stamp/paid"
INCOMPLETE_TAG = "stamp/incomplete"
SCHEMA_CHECK = "schema"
CURRENT_CHECK = "current"
SCREEN_JOB = "screen"

Event = dg.MaterializeResult[Any] | dg.AssetCheckResult


class IncompleteRun(dg.Failure):
    """Ends a run that leaves calls owed, once it has stored all that it can."""


def make_asset(step: Step, also_show: Show | None = None) -> dg.AssetsDefinition:
    partitions = partitions_def(step.dimension)
    checks = {
        SCHEMA_CHECK: step.schema.to_schema().description,
        CURRENT_CHECK: "It is made from the volume's present files, and no call is owed.",
        **{check.__name__: check.__doc__ for check in step.checks},
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dg.PreviewWarning)
        specs = [
            dg.AssetCheckSpec(name, asset=step.name, description=description, partitions_def=partitions)
            for name, description in checks.items()
        ]

    @dg.asset(
        name=step.name,
        description=step.function.__doc__,
        deps=step.parents,
        partitions_def=partitions,
        group_name=step.stage,
        kinds={"pandas", "parquet"},
        code_version=code_digest()[:12],
        tags={PAID_TAG: ""} if step.paid else {},
        check_specs=specs,
        metadata={"dagster/column_schema": column_schema(step)},
        dagster_type=dg.PythonObjectDagsterType(Stamped, name=f"{step.name}_table"),
    )
    def asset(
        context: dg.AssetExecutionContext,
        io_manager: dg.ResourceParam[Warehouse],
        judges: JudgesResource,
        stops_in_run: dg.ResourceParam[dict[str, Sequence[Stop]]],
    ) -> Iterator[Event]:
        stops_in_run[step.name] = yield from _materialise(step, also_show, context, io_manager, judges)
        selected = context.run.asset_selection or [one for one in graph().values() if one.stage == step.stage]
        stops = list(dict.fromkeys(stop for stops in stops_in_run.values() for stop in stops))
        if stops and len(stops_in_run) == len(selected):
            raise _incomplete(context, describe_stops(stops))

    return asset


def _incomplete(context: dg.AssetExecutionContext, why: str) -> IncompleteRun:
    tag_run(context.instance, context.run.run_id, {INCOMPLETE_TAG: why})
    return IncompleteRun(why, allow_retries=False)


def describe_stops(stops: Sequence[Stop]) -> str:
    halted = any(stop.kind is StopKind.HALT for stop in stops)
    return " ".join(["Halted by the budget." if halted else "Incomplete.", *(stop.reason for stop in stops)])


def why_empty(freshness: Freshness, part: Part) -> str:
    if part.member not in part.step.members(freshness.study):
        return f"{part.member} is not on {freshness.study.volume}'s roster."
    return f"{freshness.study.volume}'s plan asks for nothing here."


def _materialise(
    step: Step, also_show: Show | None, context: dg.AssetExecutionContext, warehouse: Warehouse, judges: JudgesResource
) -> Generator[Event, None, Sequence[Stop]]:
    """Yields the step's events, and returns why its table is incomplete."""
    volume, member = Partition.parse(context.partition_key)
    part = Part(step, member)
    freshness = warehouse.freshness(volume)
    if not freshness.applies(part):  # A skipped output would block the next stage of a backfill.
        stamp = freshness.stamp(part)
        yield _result(step, step.schema.no_rows(), stamp, {"empty": why_empty(freshness, part)})
        return ()
    if step.name == PLAN:
        _begin(context, freshness)
    freshness.require_inputs(part)
    values = {"study": freshness.study, "volume": freshness.volume, "workspace": freshness.store.workspace}
    if any(stop.kind is StopKind.INTERRUPT for stop in freshness.stops(freshness.parents(part))):
        judges.watcher.interrupted = True  # The later stages still run, for a partial report, and must buy nothing.
    values |= {str(step.dimension): member, "draw_report": draw_report, **_inputs(freshness, part)}
    with judges.logged(context.log) as watcher:
        calls = JudgeCalls(freshness.store.workspace, freshness.study, step.callee(member), step.name, watcher)
        values["calls"] = calls
        values["made"] = run_step(step, values)
    try:
        table = step.schema.validate(to_table(values["made"]) if step.makes_figures else values["made"], lazy=True)
    except SchemaErrors as errors:
        failures = errors.failure_cases[["column", "check"]].astype(str).value_counts().reset_index()
        yield dg.AssetCheckResult(check_name=SCHEMA_CHECK, passed=False, metadata={"failures": preview(failures)})
        raise dg.Failure(f"`{step.name}` does not fit its schema, so it was not stored.") from None
    stamp = Freshness(freshness.store, freshness.volume).stamp(part, calls.stops)  # Its calls have changed the record.
    if stamp.stops and step.name == list(graph())[-1]:
        # Nothing waits on the last asset, so its own partition can show that the volume is not done.
        said = f"{describe_stops(stamp.stops)} A partial report is in reports/{volume}/index.html."
        yield dg.AssetCheckResult(check_name=CURRENT_CHECK, passed=False, description=said)
        raise _incomplete(context, said)
    yield _result(step, table, stamp, metadata_of(step, table, values, also_show))
    return stamp.stops


def _begin(context: dg.AssetExecutionContext, freshness: Freshness) -> None:
    register(context.instance, freshness.study)
    begin_run(freshness.store.workspace, freshness.volume, may_spend=context.job_name != SCREEN_JOB)
    for warning in freshness.study.warnings:
        context.log.warning(warning)


def _inputs(freshness: Freshness, part: Part) -> dict[str, Any]:
    filled = list(filter(freshness.applies, freshness.parents(part)))
    steps = [graph()[name] for name in part.step.inputs]
    return {
        step.name: step.take(read_parts(freshness.store, step, [one.member for one in filled if one.step is step]))
        for step in steps
    }


def _result(step: Step, table: pd.DataFrame, stamp: Stamp, metadata: dict[str, Any]) -> dg.MaterializeResult[Any]:
    incomplete = describe_stops(stamp.stops) if stamp.stops else None
    size = {"rows": len(table), "columns": table.shape[1]}
    results = [
        dg.AssetCheckResult(check_name=SCHEMA_CHECK, passed=True, metadata=size),
        dg.AssetCheckResult(check_name=CURRENT_CHECK, passed=not incomplete, description=incomplete),
    ]
    for check in step.checks:
        found = check(table)
        results.append(
            dg.AssetCheckResult(
                check_name=check.__name__,
                passed=found.passed,
                severity=dg.AssetCheckSeverity.WARN,
                description=found.description,
                metadata=dict(found.counts),
            )
        )
    version = dg.DataVersion(stamp.version)
    return dg.MaterializeResult(
        value=Stamped(table, stamp), data_version=version, metadata=metadata, check_results=results
    )
