import dagster as dg
import duckdb
import pytest

from stamp_dagster.assets.factory import make_asset
from stamp_dagster.automation.definitions import build_definitions
from stamp_dagster.automation.instance import open_instance
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.step import step
from stamp_dagster.core.tables import Rows
from stamp_dagster.pipeline import graph
from stamp_dagster.studies.screen.tables import ScreenFlags
from tests.support import figures_of, judge_file, live_volume, small_volume


@pytest.fixture
def materialise(stamp, root, workspace):
    """Run one stage of a volume that has been run once, as the UI would."""
    small_volume(root, "v")
    stamp("run")
    definitions = build_definitions(workspace)
    with open_instance(workspace) as instance:

        def run(stage, key, **more):
            job = definitions.resolve_job_def(f"{stage}_stage")
            return job.execute_in_process(instance=instance, partition_key=key, **more)

        run.instance = instance
        yield run


def test_every_asset_is_described_grouped_and_partitioned_and_every_table_is_checked(workspace):
    definitions = build_definitions(workspace)
    dg.Definitions.validate_loadable(definitions)
    specs = definitions.resolve_all_asset_specs()
    assert all(spec.description and spec.group_name != "default" and spec.partitions_def for spec in specs)
    checked = {key.asset_key.path[0] for key in definitions.resolve_asset_graph().asset_check_keys}
    assert checked == {spec.key.path[0] for spec in specs} == set(graph())


def test_a_run_records_its_checks_and_headline(materialise):
    result = materialise("report", "v")
    passed = {
        (check.asset_key.path[0], check.check_name) for check in result.get_asset_check_evaluations() if check.passed
    }
    assert passed >= {(asset, check) for asset in ("spend", "figures", "report") for check in ("schema", "current")}
    assert result.asset_materializations_for_node("figures")[0].metadata["conclusion"].value.startswith("sharp passed")


def test_a_judge_off_the_roster_gives_an_empty_typed_table_and_is_ignored(materialise, root):
    before = figures_of(root, "v")
    materialise.instance.add_dynamic_partitions("judge", ["other", "never-run"])
    materialise("grade", "other|v")
    materialise("select", "v")
    materialise("probe", "other|v")
    materialise("report", "v")
    table = duckdb.sql("FROM '.stamp/warehouse/gradings/v/other.parquet'").df()
    assert table.empty
    assert set(table) >= set(graph()["gradings"].schema.columns())
    assert figures_of(root, "v") == before


def test_a_step_that_waited_while_an_item_was_held_out_sends_nothing(materialise, root, server):
    judge_file(root, "j", server)
    live_volume(root, "w", n=2)
    materialise.instance.add_dynamic_partitions("volume", ["w"])
    materialise("prepare", "w")
    live_volume(root, "w", n=2, draw=lambda i: {"held_out": True})
    with pytest.raises(InputError, match="needs a current `plan`"):
        materialise("grade", "j|w")
    assert not server.calls


def test_old_rows_never_come_out_as_a_new_table(materialise, root):
    gradings = root / "assets/v/gradings.csv"
    gradings.write_text(gradings.read_text().replace("FAIL", "PASS"))
    with pytest.raises(InputError, match=r"`figures` can't be made for v.*`plan`.*or run `stamp run v`"):
        materialise("report", "v", asset_selection=[dg.AssetKey("figures")])
    materialise("prepare", "v")
    with pytest.raises(InputError, match="needs a current `gradings`"):
        materialise("select", "v")


def test_a_table_is_checked_again_when_it_is_loaded(materialise, root):
    path = ".stamp/warehouse/labels/v/all.parquet"
    stamp = dict(duckdb.execute(f"SELECT decode(key), decode(value) FROM parquet_kv_metadata('{path}')").fetchall())
    duckdb.sql(f"COPY (SELECT * REPLACE ('MAYBE' AS verdict) FROM '{path}') TO 'edited.parquet' (KV_METADATA {stamp})")
    (root / "edited.parquet").replace(root / path)
    with pytest.raises(Exception, match="MAYBE"):
        materialise("select", "v")


def test_a_table_that_breaks_its_schema_fails_its_check_and_is_not_stored(materialise, workspace):
    def screen_flags(draws) -> Rows[ScreenFlags]:
        return draws[["draw_id"]].assign(kind="no such kind", start=0, end=1)

    stored = workspace.warehouse / "screen_flags/v/all.parquet"
    before = stored.read_bytes()
    definitions = build_definitions(workspace)
    others = [asset for asset in definitions.assets if asset.key.path != ["screen_flags"]]
    result = dg.materialize(
        [*others, make_asset(step("prepare")(screen_flags))],
        selection=["screen_flags"],
        resources=definitions.resources,
        instance=materialise.instance,
        partition_key="v",
        raise_on_error=False,
    )
    assert [(check.check_name, check.passed) for check in result.get_asset_check_evaluations()] == [("schema", False)]
    assert not result.get_asset_materialization_events()
    assert stored.read_bytes() == before
