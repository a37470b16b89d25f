"""Makes a new workspace."""

import shutil
from pathlib import Path

from stamp_dagster.core.errors import InputError

ESSENTIALS = ("workspace.yaml", "dagster.yaml", "assets/README.md", "resources/README.md")
_EXAMPLE_JUDGES = ("demo-digits", "demo-overclaims", "J-A", "J-B", "J-C", "Jev", "Laya")
_EXAMPLE_MODELS = ("demo-declines.toml", "demo-first.toml", "demo-lookup.toml", "demo_models.py")
EXAMPLES = (
    *("assets/vol003", "assets/demo", "assets/demo-typed"),
    *(f"resources/judges/{name}.toml" for name in _EXAMPLE_JUDGES),
    *(f"resources/models/{name}" for name in _EXAMPLE_MODELS),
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
            if (starter() / name).is_dir():
                shutil.copytree(starter() / name, root / name, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(starter() / name, root / name)
    except OSError as error:
        raise InputError(f"{root}: no workspace can be made here ({error.strerror}). Choose another folder.") from error
    return made
