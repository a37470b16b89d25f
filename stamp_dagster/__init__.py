"""Shows whether a model that grades other models deserves its seat.

The names in ``__all__`` are the public Python interface. Every module of the package but ``kinds`` is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from stamp_dagster.core.errors import InputError, StoppedError

__version__ = "0.6.0"
__all__ = [
    "Case",
    "Grade",
    "InputError",
    "StoppedError",
    "check",
    "load_figures",
    "load_tables",
    "make_volume",
    "run",
    "score",
    "seal",
    "summary",
]

if TYPE_CHECKING:
    from stamp_dagster.api import Case, Grade, check, load_figures, load_tables, make_volume, run, score, seal, summary
else:

    def __getattr__(name: str) -> object:
        """Load pandas only when it is needed, so that ``stamp --help`` stays instant."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("stamp_dagster.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
