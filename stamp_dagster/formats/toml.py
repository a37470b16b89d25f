"""Reads a TOML file into its model, and lists what is wrong with it."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any, TypeVar

import tomli_w
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, Problems, quote
from stamp_dagster.core.section import ConfigSection
from stamp_dagster.core.words import squash
from stamp_dagster.formats.dates import read_moment

Model = TypeVar("Model", bound=ConfigSection)

_MOST_ERRORS = 100
_STRING_OR_COMMENT = "|".join(
    (r'"""(?:\\.|.)*?(?:"{3,5}|\Z)', r"'''.*?(?:'{3,5}|\Z)", r'"(?:\\.|[^"\n])*"?', r"'[^'\n]*'?", r"#[^\n]*")
)
_FENCED = re.compile(r"\s*```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)
# tomllib needs memory in the square of a dotted key's length.
_DEEP_KEY = re.compile(r"(?:\.[^.,=\n]*){100}")
_HINTS = {
    "[\u201c\u201d\u2018\u2019]": "Use straight quotation marks.",
    r"=\s*\d+,\d+\s*$": "Write a number with a decimal point, and no comma.",
    r"=\s*\d+[/.]\d+[/.]\d+": "Write a date as 2026-10-05.",
    r"=\s*[^\W\d]": "Put text in quotation marks.",
    r"\\": "Put text that holds a backslash in single quotation marks.",
}


def read_toml(source: Source, model: type[Model]) -> Model:
    text = re.sub(r"\r\n?", "\n", source.text())
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    # Even pieces are the file's syntax, and odd ones are the user's text, which stays as it is.
    pieces = re.split(f"({_STRING_OR_COMMENT})", text, flags=re.DOTALL)
    pieces[::2] = map(_plain, pieces[::2])
    text = "".join(pieces)
    too_deep = InputError(f"{source.name}: its values are nested too deeply. Flatten them.")
    if _DEEP_KEY.search("".join(pieces[::2])):
        raise too_deep
    try:
        return _validate(source.name, text, tomllib.loads(text), model)
    except ValidationError as error:
        raise InputError(*(describe(source.name, text, one) for one in error.errors()[:_MOST_ERRORS])) from error
    except RecursionError as error:
        raise too_deep from error
    except ValueError as error:
        raise InputError(
            f"{source.name}: this is not valid TOML: {error}. Correct that line.{_hint(text, str(error))}"
        ) from error


def write_toml(settings: Mapping[str, Any]) -> str:
    """Raises ``TypeError`` for a value that TOML can't hold."""
    return tomli_w.dumps(settings)


def _plain(syntax: str) -> str:
    """Undo what a web page or a Python habit does to TOML: odd spaces, and True for true."""
    syntax = re.sub(r"[^\S\n\t ]|[\u200b\ufeff]", " ", syntax)
    return re.sub(r"(?i)=[ \t]*(?:true|false)\b", lambda found: found[0].lower(), syntax)


def _hint(text: str, message: str) -> str:
    number = re.search(r"at line (\d+)", message)
    line = text.split("\n")[int(number[1]) - 1 if number else -1][:1_000]
    return next((f" {hint}" for pattern, hint in _HINTS.items() if re.search(pattern, line)), "")


def _validate(name: str, text: str, data: dict[str, Any], model: type[Model]) -> Model:
    """Validate, reading a date that is typed as text in any spelling that a table may use."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        dates = [one for one in error.errors() if one["type"].startswith("date_")]
    problems = Problems()
    for one in dates[:_MOST_ERRORS]:
        holder, key = _holder(data, one["loc"])
        try:
            holder[key] = read_moment(str(one["input"]).strip(), "", "Write it as 2026-10-05.").date()
        except ValueError as error:
            problems.add(name + _line_of(str(key), text), f"{key}: {error}")
    problems.raise_if_any()
    return model.model_validate(data)


def _holder(data: Any, path: tuple[int | str, ...]) -> tuple[Any, int | str]:
    """The table or list that holds the value at ``path``, and its key as the user spelt it."""
    holder: Any = None
    key: int | str = ""
    for part in path:
        if isinstance(data, dict):
            keys: list[int | str] = [one for one in data if squash(one) == squash(str(part))]
        else:
            keys = [part] if isinstance(data, list) and isinstance(part, int) else []
        if keys:  # Otherwise this part of the path names a member of a union.
            holder = data
            key = keys[0]
            data = data[keys[0]]
    return holder, key


def describe(name: str, text: str, error: ErrorDetails) -> str:
    path, _, hint = ".".join(part for part in error["loc"] if isinstance(part, str)).partition("\0")
    where = name + _line_of(path.rpartition(".")[2], text)
    match error["type"]:
        case "extra_forbidden":
            return f"{where}: {quote(path)} is not a known key.{hint}"
        case "missing":
            return f"{where}: {quote(path)} is missing. Add it."
        case "value_error":
            return f"{where}: {path + ': ' if path else ''}{error['ctx']['error']}"
        case _:
            expected = error["msg"].replace("a valid tuple", "a list")
            return f"{where}: {path} is {quote(str(error['input']))}. {expected}."


def _line_of(key: str, text: str) -> str:
    """tomllib keeps no positions, so look for the one line that sets this key or opens this table."""
    pattern = re.compile(rf"[ \t\[]*(?:[\w-]+\.)*\"?{re.escape(key)}\"?[ \t]*[=\]]", re.IGNORECASE)
    lines = [number for number, line in enumerate(text.split("\n"), 1) if key and pattern.match(line[:300])]
    return f", line {lines[0]}" if len(lines) == 1 else ""
