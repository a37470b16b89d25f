"""Fills the templates, for a volume's report and for the index."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from stamp_dagster.core.words import counted
from stamp_dagster.report.blocks import anchor
from stamp_dagster.report.exports import exports
from stamp_dagster.report.opening import SUMMARY
from stamp_dagster.report.tables import Table
from stamp_dagster.report.text import command_line

LONG_CHARS = 40


def is_prose(table: Table) -> bool:
    """Whether a phone should stack each row's cells rather than scroll sideways."""
    if table.name == SUMMARY:
        return True
    long = any(len(cell.text) > LONG_CHARS for row in table.rows for cell in row)
    return len(table.headers) == 2 or (long and len(table.headers) <= 7)


def text_class(text: str) -> str:
    """How a cell or a draw's text is laid out. Indented lines are taken for code."""
    if re.search(r"^(?: {2}|\t|```)", text, re.MULTILINE):
        return "long code"
    return "long" if len(text) > LONG_CHARS or "\n" in text else "wrap" if len(text) > LONG_CHARS // 2 else ""


def _with_commands(text: str) -> Markup:
    """A sentence names a command between backticks, as it does in a terminal."""
    return Markup(re.sub(r"`(stamp [^`]*)`", r"<code>\1</code>", str(escape(text))))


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
    environment.globals.update(exports=exports, is_prose=is_prose)
    environment.filters.update(
        anchor=anchor,
        command=command_line,
        counted=counted,
        kind=lambda block: type(block).__name__,
        text_class=text_class,
        thousands="{:,}".format,
        with_commands=_with_commands,
    )
    return environment
