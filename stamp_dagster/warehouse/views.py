"""DuckDB views over every volume in a workspace, for a user's own SQL."""

from collections.abc import Iterator
from pathlib import Path

from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import graph
from stamp_dagster.warehouse.parquet import as_pattern

_REGISTERS = {
    "seats": ("at", "action", "judge", "volume", "by", "why", "model", "outcome", "review_due"),
    "corrections": ("at", "by", "kind", "volume", "subject", "what", "status"),
    "publications": ("at", "volume", "by", "digest"),
    "drift_checks": ("at", "volume", "check", "alarm", "complete", "judges"),
}
_SCORES = """CREATE OR REPLACE VIEW scores AS
SELECT volume, judge,
  max(entry ->> '$.value') FILTER (name = 'outcome') AS outcome,
  max(value) FILTER (name = 'balanced_accuracy') AS balanced_accuracy,
  max(low) FILTER (name IN ('balanced_accuracy', 'concordance', 'accuracy')) AS low,
  max(high) FILTER (name IN ('balanced_accuracy', 'concordance', 'accuracy')) AS high,
  max(n) FILTER (name IN ('balanced_accuracy', 'concordance', 'accuracy')) AS n,
  max(value) FILTER (name = 'ac1') AS ac1,
  bool_or((entry ->> '$.exploratory')::BOOLEAN) FILTER (name = 'outcome') AS exploratory,
  criterion_id,
  max(value) FILTER (name = 'concordance') AS concordance,
  max(value) FILTER (name = 'accuracy') AS accuracy
FROM (
  SELECT *, regexp_extract(figure_id, '^criteria/([^/]+)/', 1) AS criterion_id,
    regexp_replace(figure_id, '^criteria/[^/]+/', '') AS usual_id,
    split_part(usual_id, '/', 2) AS judge, split_part(usual_id, '/', 3) AS name
  FROM figures)
WHERE usual_id LIKE 'intake/%' GROUP BY ALL;"""


def view_statements(workspace: Workspace) -> Iterator[str]:
    """The views read the files at each query and lock nothing. A table that has never been made has none."""
    made = [name for name in graph() if any((workspace.warehouse / name).glob("*/*.parquet"))]
    for name in made:
        files, plans = (_literal(workspace.warehouse / one, "/*/*.parquet") for one in (name, "plan"))
        # A judge that has left a roster leaves its files behind, with a fingerprint that the plan does not list.
        yield (
            f"CREATE OR REPLACE VIEW {name} AS\n"
            "SELECT parse_path(_file)[-2] AS volume, COLUMNS(lambda c: lower(c) NOT IN ('volume', '_file'))\n"
            f"FROM read_parquet({files}, filename = '_file', union_by_name = true, hive_partitioning = false)\n"
            f"WHERE _file IN (SELECT own.file_name FROM parquet_kv_metadata({files}) own\n"
            f"  JOIN parquet_kv_metadata({plans}) plan USING (key)\n"
            "  WHERE decode(key) = 'fingerprint' AND contains(decode(plan.value), decode(own.value))\n"
            "  AND parse_path(own.file_name)[-2] = parse_path(plan.file_name)[-2]);"
        )
    if "figures" in made:
        yield _SCORES
    for name, columns in _REGISTERS.items():
        if (path := workspace.record / f"{name}.jsonl").is_file():
            types = ", ".join(f"'{column}': 'VARCHAR'" for column in columns)
            source = f"read_ndjson({_literal(path)}, columns = {{{types}}}, hive_partitioning = false)"
            yield f"CREATE OR REPLACE VIEW {name} AS\nFROM {source};"


def _literal(path: Path, then: str = "") -> str:
    return "'" + (as_pattern(path) + then).replace("'", "''") + "'"
