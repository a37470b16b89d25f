"""Makes a new workspace."""

import shutil
from pathlib import Path

from stamp_dagster.core.errors import InputError

ESSENTIALS = ("workspace.yaml", "dagster.yaml", "assets/README.md", "resources/README.md")
_VOLUMES = ("vol003", "demo", "demo-sums", "demo-typed")
_JUDGES = ("demo-contains", "demo-digits", "demo-overclaims", "J-A", "J-B", "J-C", "Jev", "Laya")
_MODELS = ("demo-declines", "demo-first", "demo-hasty", "demo-hedges", "demo-lookup")
_CAPITALS = ("assets/capitals", "resources/judges/closeness.py", "resources/judges/closeness.toml")
_KEPT_ELSEWHERE = {
    **{name: f"examples/capitals/{name}" for name in _CAPITALS},
    "sheets/README.md": "examples/sheets.md",
    "sheets/example-answers.csv": "examples/example-answers.csv",
    "sheets/example-labels.csv": "examples/example-labels.csv",
    "sheets/example-scores.csv": "docs/example-scores.csv",
    "sheets/example-sheet.csv": "docs/example-sheet.csv",
}
"""The examples that have another path in the starter than in a workspace."""
EXAMPLES = (
    *(f"assets/{name}" for name in _VOLUMES),
    *(f"resources/judges/{name}.toml" for name in _JUDGES),
    *(f"resources/models/{name}.toml" for name in _MODELS),
    "resources/judges/demo_judges.py",
    "resources/models/demo_models.py",
    *_KEPT_ELSEWHERE,
)


def starter() -> Path:
    """Where the files to copy are: inside the package in a wheel, and at the root of a checkout."""
    package = Path(__file__).parents[1]
    return package / "starter" if (package / "starter").is_dir() else package.parent


def make_workspace(root: Path, *, examples: bool) -> list[str]:
    """Copy what ``root`` lacks, and return its names. Nothing that exists is overwritten."""
    made = [name for name in ESSENTIALS + (EXAMPLES if examples else ()) if not (root / name).exists()]
    try:
        for name in made:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            source = starter() / _KEPT_ELSEWHERE.get(name, name)
            if source.is_dir():
                shutil.copytree(source, root / name, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(source, root / name)
    except OSError as error:
        raise InputError(f"{root}: no workspace can be made here ({error.strerror}). Choose another folder.") from error
    return made
