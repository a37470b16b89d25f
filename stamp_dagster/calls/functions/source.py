"""Finds the files that a judge's function is written in. Nothing here imports them."""

import ast
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

from stamp_dagster.core.disk import Source
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.settings import MAX_SETTINGS_BYTES

FOLDERS = ("resources/judges", "resources/models")
_IDENTIFIERS = r"[^\W\d][\w-]*(?:\.[^\W\d]\w*)*"


class FunctionName(NamedTuple):
    module: str
    attribute: str

    @classmethod
    def parse(cls, text: str) -> "FunctionName | None":
        found = re.fullmatch(rf"\s*({_IDENTIFIERS})\s*:\s*({_IDENTIFIERS})\s*", text)
        return found and cls(found[1].removesuffix(".py"), found[2])


class _Import(NamedTuple):
    module: str
    """It starts with dots if it is relative."""
    name: str = ""
    bound_as: str = ""


def source_files(function: FunctionName, root: Path) -> dict[str, Path]:
    """Its module, the one that this imports it from, and whatever these import from the workspace's folders.

    Other imports are not followed: an edit anywhere in a team's application would buy every call again.
    """
    folders = [root / name for name in FOLDERS]
    files: dict[str, Path] = {}
    # Each is a module, and the name under which the function is sought in it, if it is.
    waiting = [(function.module, function.attribute.partition(".")[0])]
    seen = set()
    while waiting:
        module, wanted = place = waiting.pop()
        if place in seen or not (spec := _find(module, folders, elsewhere=bool(wanted))):
            continue
        seen.add(place)
        if not (spec.origin or "").endswith(".py"):
            continue
        path = Path(spec.origin or "")
        name = path.relative_to(root).as_posix() if any(map(path.is_relative_to, folders)) else f"module {module}"
        files[name] = path
        if "." in module:
            waiting.append((module.rpartition(".")[0], ""))
        for one in _imports(path, name, path.stat().st_ctime_ns):
            whole = _absolute(one.module, spec)
            waiting += [(whole, ""), (f"{whole}.{one.name}", "")]
            if wanted and one.bound_as == wanted:
                waiting.append((whole, one.name))
            if one.name == "*":
                waiting.append((whole, wanted))
    if not files:
        raise InputError(
            f"no Python file is found for the module {quote(function.module)}. Put it beside the .toml file, or "
            "install it. A function in a notebook has no file to seal, so save it in one."
        )
    return files


def source_digest(sources: Iterable[bytes]) -> str:
    """Of their text, so that other line ends are no change."""
    return hashlib.sha256(repr(sorted(map(decode_source, sources))).encode()).hexdigest()


def _find(module: str, folders: list[Path], *, elsewhere: bool) -> ModuleSpec | None:
    """``find_spec`` would import a module's package, so that is searched by its path."""
    top, *inner = module.split(".")
    if not top or top == "__main__":
        return None
    for folder in folders:
        sys.path_importer_cache.pop(str(folder), None)  # It would not see a file that has just been saved.
    if all((folder / f"{top}.py").is_file() for folder in folders):
        raise InputError(f"{top}.py is in both {' and '.join(FOLDERS)}. Rename one.")
    spec = PathFinder.find_spec(top, list(map(str, folders)))
    if elsewhere and not (spec and spec.origin):
        spec = (find_spec(top) if getattr(sys.modules.get(top), "__spec__", True) else None) or spec
    for part in inner:
        # By its last name alone, or a package with no __init__.py would look for its parent among those imported.
        spec = spec and PathFinder.find_spec(part, list(spec.submodule_search_locations or ()))
    if spec and inner:
        spec = ModuleSpec(module, None, origin=spec.origin, is_package=spec.submodule_search_locations is not None)
    return spec


def _absolute(module: str, importer: ModuleSpec) -> str:
    try:
        return resolve_name(module, importer.parent)
    except ImportError:
        return ""


@lru_cache(maxsize=256)
def _imports(path: Path, name: str, changed_at: int) -> tuple[_Import, ...]:
    try:
        tree = ast.parse(Source.read(path, name, limit=MAX_SETTINGS_BYTES).data, name)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"its function's file is not valid Python: {error}. Correct {name}.") from error
    return tuple(_imports_in(tree))


def _imports_in(tree: ast.AST) -> Iterator[_Import]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (_Import(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from (_Import(module, alias.name, alias.asname or alias.name) for alias in node.names)
