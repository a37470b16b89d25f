"""Fills the templates, for a volume's report and for the index."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from stamp_dagster.report.blocks import anchor
from stamp_dagster.report.exports import exports
from stamp_dagster.report.tables import Table

LONG_CHARS = 40


def is_prose(table: Table) -> bool:
    """Whether a phone should stack each row's cells rather than scroll sideways."""
    long = any(len(cell.text) > LONG_CHARS for row in table.rows for cell in row)
    return len(table.headers) == 2 or (long and len(table.headers) <= 7)


def fill(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("stamp_dagster.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(exports=exports, is_prose=is_prose, LONG_CHARS=LONG_CHARS)
    environment.filters.update(anchor=anchor, kind=lambda block: type(block).__name__, thousands="{:,}".format)
    return environment
