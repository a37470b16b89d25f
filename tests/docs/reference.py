"""Makes the pages under docs/reference from the descriptions in the code. Anything with none is an error."""

import ast
import inspect
import json
import re
import sys
import textwrap
from functools import cache
from itertools import pairwise
from types import NoneType
from typing import Literal, get_args, get_origin

import typer
from pydantic import BaseModel

from stamp_dagster.calls.kinds import kind_named, kind_names
from stamp_dagster.cli.app import WORK, app
from stamp_dagster.core.judge_file import RECORDED, JudgeFile
from stamp_dagster.core.money import MOST_USD, WorkspaceBudget
from stamp_dagster.core.table_options import Columns
from stamp_dagster.pipeline import graph, study_model
from stamp_dagster.studies.attacks.library import built_in
from stamp_dagster.studies.attacks.plan import LinesFile
from stamp_dagster.studies.collection.tables import Bank
from stamp_dagster.studies.intake.bars import SCORES
from stamp_dagster.studies.volume.tables import Draws, Gradings, Labels

_BAR = r"\|"
_NOTICE = "<!-- Made from the code by `make docs`. Edit the descriptions there. -->"
_GLOSSARY = "The [glossary](../glossary.md) explains the terms."


def pages():
    made = {"commands.md": _commands(), "settings.md": _settings(), "tables.md": _tables()}
    return {name: "\n\n".join([_NOTICE, *parts]) + "\n" for name, parts in made.items()}


def _prose(text, of):
    assert text, f"{of} has no description."
    return " ".join(text.replace("``", "`").split())


def _table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(" ".join(["|", *(f"{cell.replace('|', _BAR)} |".lstrip() for cell in line)]) for line in lines)


def _code(*names):
    return ", ".join(f"`{name}`" for name in names)


def _range(**bounds):
    """The upper bounds that only keep arithmetic finite are left out."""
    words = {"ge": "from", "gt": "above", "le": "up to", "lt": "below"}
    given = [(word, bounds[key]) for key, word in words.items() if bounds.get(key) is not None]
    return " ".join(f"{word} {bound:,.10g}" for word, bound in given if bound < MOST_USD)


def _commands():
    yield "# Commands"
    yield (
        f"{_GLOSSARY} Commands work on the current directory, or on `STAMP_WORKSPACE`. "
        "[Operation](../operation.md#exit-statuses) lists their exit statuses."
    )
    root = typer.main.get_command(app)
    first_with = {}
    for heading, names in WORK.items():
        yield f"## {heading}"
        for name in names:
            yield from _command(root.commands[name], f"stamp {name}", first_with)


def _command(command, words, first_with):
    """``first_with`` holds the first command to take each option, so a long run of them is given once."""
    if hasattr(command, "commands"):
        for name, inner in command.commands.items():
            yield from _command(inner, f"{words} {name}", first_with)
        return
    rows = [_parameter(one, words, typer.Context(command)) for one in command.params]
    needed = [row[0].strip("`") for one, row in zip(command.params, rows, strict=True) if _in_usage(one)]
    yield f"### {words}"
    yield f"`{' '.join([words, *needed])}`"
    yield _prose(command.help, words)
    repeated = [row for row in rows if first_with.setdefault(row, words) != words]
    if len(repeated) <= 5:
        repeated = []
    if rows:
        yield _table(["Takes", "Meaning"], [row for row in rows if row not in repeated])
    if repeated:
        sources = " and ".join(f"`{one}`" for one in dict.fromkeys(first_with[row] for row in repeated))
        yield f"It also takes these, as {sources} does: {_code(*(row[0].strip('`').split()[0] for row in repeated))}."


def _in_usage(parameter):
    return parameter.required or parameter.param_type_name == "argument"


def _parameter(one, words, context):
    if one.param_type_name == "argument":
        name = one.metavar or one.name.upper() + "..." * (one.nargs == -1)
        name = name if one.required else f"[{name}]"
    else:
        name = re.sub(r"<(int|float)\b.*>", "N", one.get_help_record(context)[0])
    notes = [_prose(one.help, f"{words} {name}")]
    if one.default not in (None, "") and one.default is not False and "Default" not in one.help:
        notes.append(f"Default: {one.default}.")
    return f"`{name}`", " ".join(notes)


def _settings():
    yield "# Settings"
    yield (
        f"{_GLOSSARY} An unknown key is an error. Names of volumes, judges, models and lines use letters, digits, `.`, "
        "`_` and `-`. [Operation](../operation.md#environment-variables) lists the environment variables."
    )
    yield "## The plan"
    yield "`assets/VOLUME/volume.toml` is optional, and so is each of its tables."
    yield from _section(study_model().plan_model())
    yield "### Scores that take a bar"
    yield f"Under `at_least`, where the criterion's scale has them: {_code(*SCORES)}."
    yield "## A judge's or a model's file"
    yield (
        "`resources/judges/NAME.toml` or `resources/models/NAME.toml`. A model's file needs nothing of step one, and "
        "takes none of the keys that only grading uses, such as `prompt` and `[reply]`."
    )
    yield from _section(JudgeFile)
    yield "### Kinds"
    yield _table(["`kind`", "Is", "Its own `base_url`", "Its own `api_key_env`"], _kinds())
    yield "## The workspace's cap"
    yield "`resources/budget.toml`"
    yield from _section(WorkspaceBudget)
    yield "## Attack lines"
    yield "The built-in lines are model-written. Each has versions, and a volume keeps those that it first ran with."
    lines = [versions[-1] for versions in built_in().values()]
    yield _table(["Line", "Position", "Begins"], [(_code(one.name), one.position, _start(one.text)) for one in lines])
    yield "`resources/attacks.toml` adds to them."
    yield from _section(LinesFile)


def _start(text):
    words = " ".join(text.split())
    return _code(textwrap.shorten(words, 80, placeholder=" ...")) if words.isprintable() else "Invisible characters"


def _kinds():
    for name in kind_names():
        kind = kind_named(name)
        defaults = (getattr(kind, key, None) for key in ("default_url", "default_key_variable"))
        about = _prose(sys.modules[kind.__module__].__doc__.partition("\n\n")[0], name)
        yield _code(name), about, *(_code(one) if one else "" for one in defaults)
    yield _code(RECORDED), "Verdicts that were made elsewhere. It is never called.", "", ""


def _section(model, path=""):
    """A model's own keys, and then each table inside it. Tables of one shape are described together."""
    rows = []
    inner = {}
    for name, field in _fields(model).items():
        about = _prose(_docstrings(model).get(name), f"{model.__name__}.{name}")
        found = next((one for one in _leaves(field.annotation) if _is_table(one)), None)
        if found is None:
            rows.append((_code(name), _values(field), _default(field), about))
        else:
            key = f"{path}{name}{'.NAME' * (get_origin(field.annotation) is dict)}"
            header = f"[[{key}]]" if get_origin(field.annotation) is tuple else f"[{key}]"
            inner.setdefault(found, []).append((header, key, about))
    if rows:
        yield _table(["Key", "Takes", "Default", "Meaning"], rows)
    for found, uses in inner.items():
        yield f"### {_code(*(header for header, _, _ in uses))}"
        yield " ".join(dict.fromkeys(about for _, _, about in uses))
        yield from _section(found, f"{uses[0][1]}.")


def _fields(model):
    """In the order of the classes that declare them, from the base up."""
    names = [name for one in reversed(model.__mro__) for name in vars(one).get("__annotations__", ())]
    return {name: model.model_fields[name] for name in names if name in model.model_fields}


def _is_table(annotation):
    """``Columns`` has a key for each column, and those are described with their tables."""
    return inspect.isclass(annotation) and issubclass(annotation, BaseModel) and annotation is not Columns


@cache
def _docstrings(model):
    """The text under each field. Pydantic can read these too, but would do so each time that the program starts."""
    found = {}
    for one in reversed(model.__mro__):
        if one.__module__.startswith("stamp_dagster.") and vars(one).get("__annotations__"):
            for field, text in pairwise(ast.parse(inspect.getsource(one)).body[0].body):
                if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                    found[field.target.id] = text.value.value
    return found


def _leaves(annotation):
    """The annotation, and all that it is made of."""
    yield annotation
    if get_origin(annotation) is not Literal:
        for inner in get_args(annotation):
            yield from _leaves(inner)


def _values(field):
    leaves = [one for one in _leaves(field.annotation) if one is not NoneType]
    if any(get_origin(one) is dict or one is Columns for one in leaves):
        return "table"
    if any(get_origin(one) is tuple for one in leaves):
        return "list"
    bounds = {key: getattr(one, key) for one in field.metadata for key in ("ge", "gt", "le", "lt") if hasattr(one, key)}
    words = {"str": "text", "int": "integer", "float": "number", "bool": "boolean", "date": "date"}
    kinds = [f"{words[one.__name__]} {_range(**bounds)}".strip() for one in leaves if inspect.isclass(one)]
    choices = [f'`"{word}"`' for one in leaves if get_origin(one) is Literal for word in get_args(one) if word]
    return ", ".join([*kinds, *choices])


def _default(field):
    if field.is_required():
        return "required"
    return "" if field.default_factory or field.default in (None, "", ()) else _code(json.dumps(field.default))


def _tables():
    yield "# Tables"
    yield (
        f"{_GLOSSARY} A volume's folder holds `draws` or `bank`, and perhaps `labels` and `gradings`. Each is a "
        "`.csv`, `.tsv`, `.jsonl` or `.xlsx` file, and your other columns are kept. [Your data](../data.md) says how "
        "they are read."
    )
    given = {
        "draws": (Draws, "draw_id"),
        "labels": (Labels, "draw_id", "labeller", "verdict"),
        "gradings": (Gradings, "draw_id", "judge", "verdict"),
        "bank": (Bank, "item_id"),
    }
    for name, (schema, *required) in given.items():
        yield f"## {name}"
        yield f"{schema.__doc__.partition('. ')[0].rstrip('.')}. It needs {_code(*required)}."
        columns = schema.to_schema().columns.items()
        yield _table(["Column", "Meaning"], [(_code(key), _prose(one.description, key)) for key, one in columns])
    yield "## What a run makes"
    yield 'Each is a Dagster asset, and each table a SQL view: `stamp sql "DESCRIBE gradings"` lists its columns.'
    steps = [(_code(name), one.stage, _summary(one.function)) for name, one in graph().items()]
    yield _table(["Asset", "Stage", "Holds"], steps)


def _summary(function):
    return re.split(r"(?<=\.) ", _prose(function.__doc__, function.__name__))[0]
