"""Code and JSON: telling them from prose where no fence does, and showing them with every space."""

import json
import re
from collections.abc import Callable

from markupsafe import Markup

from stamp_dagster.studies.labelling.display.characters import direction, exactly, source_code

MOST_LINES = 2000
"""Of a text whose lines are laid out one by one."""
_DEEPEST_HANG = 6
_LIST_ITEM = re.compile(r"\s*([-*+]|\d{1,9}[.)])\s")
_CODE_LINE = re.compile(
    r"""\s{2}|\t                                           # indented
    |(async\ )?def\ \w+\(|class\ \w+[(:]|(from\ [\w.]+\ )?import\ [\w.]+(,|\ as\ |$)|@\w+(\(|$)
    |\#(include|define|!)|//|\$\ |>>>\ |@@\ |(SELECT|FROM|WHERE|INSERT|UPDATE|CREATE)\s
    |[A-Za-z_][\w.\[\]]*\ [-+*/:]?=\ \S|[A-Za-z_][\w.]*\(.*\)$  # an assignment or a call
    |</?[A-Za-z].*>$|.*([{}]|[\w)\]];)$""",
    re.VERBOSE,
)
_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|\{\s*\}|\[\s*\]|[{}\[\],:]|[^\s"{}\[\],:]+')
_DEEPEST = 12


def looks_like_code(text: str) -> bool:
    """Whether most of its lines do. A wrong guess costs only the font."""
    lines = []
    in_list = False
    for line in filter(None, map(str.rstrip, text.split("\n"))):
        in_list = bool(_LIST_ITEM.match(line)) or (in_list and line[0].isspace())
        lines.append(not in_list and bool(_CODE_LINE.match(line)))
    return 2 * sum(lines) > len(lines)


def code_block(text: str) -> Markup:
    return _block(text, lambda line: ("ltr", source_code(line)))


def as_written(text: str) -> Markup:
    """Any text, character for character."""

    def show(line: str) -> tuple[str, Markup]:
        running = "ltr" if _CODE_LINE.match(line.strip()) else direction(line)
        return running, exactly(line, running)

    return _block(text, show)


def _block(text: str, show: Callable[[str], tuple[str, Markup]]) -> Markup:
    """A line that wraps hangs below its own indentation, so that it does not seem to end a block."""
    rows = []
    for line in text.split("\n", MOST_LINES):
        running, html = show(line)
        indent = len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
        hang = min(indent // 4 + 1, _DEEPEST_HANG) if indent else 0
        is_bare = "\n" in line or (running == "ltr" and not hang)
        rows.append(html if is_bare else f'<span class="row hang{hang}" dir="{running}">{html}</span>')
    return Markup('<pre dir="ltr"><code>{}</code></pre>').format(Markup("\n".join(rows)))


def json_end(text: str, start: int = 0) -> int | None:
    """Where the JSON object or array at ``start`` ends, if there is one."""
    if not text.startswith(("{", "["), start):
        return None
    try:
        return json.JSONDecoder().raw_decode(text, start)[1]
    except (ValueError, RecursionError):
        return None


def indented(text: str) -> str:
    """One line of JSON, spread over several. Only spaces change: parsing it would round numbers and drop repeated keys.

    Any other text comes back as it is.
    """
    if "\n" in text or json_end(text) != len(text):
        return text
    parts = []
    depth = 0
    for token in _JSON_TOKEN.findall(text):
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        new_line = "\n" + "  " * min(depth, _DEEPEST)
        if token in ("{", "[", ","):
            parts.append(token + new_line)
        elif token in ("}", "]"):
            parts.append(new_line + token)
        elif token == ":":
            parts.append(": ")
        else:  # A string may hold a program, which is easier to read with its lines apart.
            parts.append(f"\\n{new_line}  ".join(_lines_of(token)))
    return "".join(parts)


def _lines_of(string: str) -> list[str]:
    """A JSON string has no real line end, so one can stand for each escaped one."""
    return re.sub(r"\\.", lambda escape: "\n" if escape[0] == r"\n" else escape[0], string).split("\n")
