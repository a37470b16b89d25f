"""Imported once by the process that each run is forked from, so that no run spends seconds on the same imports."""

import gc
from importlib import import_module

from stamp_dagster.resources.dagster_internals import RUN_MODULES
from stamp_dagster.warehouse.freshness import code_digest

_USED_LATE = ("jinja2", "matplotlib.figure", "matplotlib.backends.backend_svg", "scipy.special")

code_digest()  # Of the code that is loaded here. After an upgrade on disk, its tables must not pass for the new code's.
for _name in ("stamp_dagster.automation.definitions", *RUN_MODULES, *_USED_LATE):
    import_module(_name)
gc.collect()  # A fork must not inherit a database connection.
gc.freeze()
