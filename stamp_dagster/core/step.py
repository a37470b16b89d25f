"""A step: one function that makes one table. The asset, its checks, the SQL view and ``verify`` follow from it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args, get_type_hints

import pandas as pd

from stamp_dagster.core.figures import Figures, from_table
from stamp_dagster.core.study import Study
from stamp_dagster.core.tables import FigureTable, Schema
from stamp_dagster.core.words import account_of

Stage = Literal["collect", "prepare", "grade", "select", "probe", "report"]
STAGES: tuple[Stage, ...] = get_args(Stage)
DIMENSIONS = {"collect": "model", "grade": "judge", "probe": "judge"}
"""These stages run once for each model or judge, which is the partition's *member*. The others run once."""
FIRST_STEPS = ("plan", "bank")
"""Of the prepare stage. They come before the collect stage, and the rest of it after."""

GIVEN = ("study", "volume", "workspace", "judge", "model", "calls", "draw_report")
"""Parameters that whoever runs a step supplies. Any other parameter names an earlier step, and gets its table."""


class Finding(NamedTuple):
    """The result of a check that warns, and stops nothing."""

    passed: bool
    description: str
    counts: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Step:
    function: Callable[..., Any]
    stage: Stage
    when: Callable[..., object] | None = None
    """Takes ``study``, and ``judge`` if it likes. Where it is false the table is empty, and the step is not run."""
    reads: Callable[..., object] | None = None
    """Returns whatever else the step depends on, such as entries in the record. It is hashed by its ``repr``."""
    show: Callable[..., Mapping[str, Any]] | None = None
    """Metadata for the UI. It takes ``made``, the step's result, and any of the step's own parameters."""
    checks: Sequence[Callable[[pd.DataFrame], Finding]] = ()
    public: bool = True
    """False keeps the table out of bundles, although its schema has columns that may be shown."""
    gathers: Callable[["Step"], bool] | None = None
    """Chooses further inputs among the earlier steps. They arrive as keyword arguments."""
    gathered: tuple[str, ...] = field(default=(), repr=False)

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        return parameters_of(self.function)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The steps whose tables it takes."""
        return tuple(dict.fromkeys(name for name in (*self.parameters, *self.gathered) if name not in GIVEN))

    @cached_property
    def parents(self) -> tuple[str, ...]:
        """Its inputs, and ``plan`` if it reads the plan or the volume's files."""
        reads_plan = self.name != "plan" and not {"study", "volume"}.isdisjoint(self.parameters)
        return ("plan", *self.inputs) if reads_plan else self.inputs

    @cached_property
    def schema(self) -> type[Schema]:
        returned = get_type_hints(self.function)["return"]
        schema: type[Schema] = FigureTable if returned == Figures else get_args(returned)[0]
        return schema

    @property
    def dimension(self) -> str | None:
        return DIMENSIONS.get(self.stage)

    @property
    def is_source(self) -> bool:
        """Whether its table comes straight from the volume's files."""
        return "volume" in self.parameters

    @property
    def makes_figures(self) -> bool:
        return self.schema is FigureTable

    @property
    def paid(self) -> bool:
        return "calls" in self.parameters and self.schema.holds_calls()

    @property
    def published(self) -> bool:
        return self.public and bool(self.schema.published_columns())

    def members(self, study: Study) -> tuple[str | None, ...]:
        """One for each partition that it has in this volume."""
        return members_of(study)[self.dimension] if self.dimension else (None,)

    def callee(self, member: str | None) -> str:
        """What the ledger calls a partition's member."""
        return account_of(str(member)) if self.dimension == "model" else member or ""

    def applies(self, study: Study, member: str | None) -> bool:
        given = {"study": study, "judge": member}
        return member in self.members(study) and (self.when is None or bool(call(self.when, given)))

    def take(self, table: pd.DataFrame) -> pd.DataFrame | Figures:
        """Its stored table, as later steps take it."""
        return from_table(table) if self.makes_figures else table

    def run(self, values: Mapping[str, Any]) -> Any:
        return self.function(**{name: values[name] for name in (*self.parameters, *self.gathered)})


def step(stage: Stage, **options: Any) -> Callable[[Callable[..., Any]], Step]:
    """Declare a step. Its name is the table's, and it returns ``Rows[SomeSchema]`` or ``Figures``.

    The options are the fields of ``Step``.
    """
    return lambda function: Step(function, stage, **options)


def members_of(study: Study) -> dict[str, tuple[str, ...]]:
    """By dimension."""
    return {"model": tuple(study.models), "judge": study.partition_judges}


def parameters_of(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(name for name, one in inspect.signature(function).parameters.items() if one.kind != one.VAR_KEYWORD)


def call(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    """Give a function the values that its parameters name."""
    return function(**{name: values[name] for name in parameters_of(function)})
