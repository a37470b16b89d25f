"""What the user says about a sheet, in a command's options or a function's arguments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from stamp_dagster.core.criterion import Criterion
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.formats.criteria import (
    NameParts,
    as_criterion_id,
    split_name,
)
from stamp_dagster.formats.toml import Model, describe
from stamp_dagster.scales import scale_of


@dataclass(frozen=True)
class Layout:
    """Which columns hold what. With no ``judges``, every other column of verdicts is a judge."""

    labels: Sequence[str] = ()
    item: str | None = None
    judges: Sequence[str] = ()
    seated: Sequence[str] = ()
    settings: CriterionSettings = field(default_factory=CriterionSettings)
    """The scale of every criterion."""
    criteria: Sequence[str] = ()
    """Those that headers, or the names of a log's judges, may start or end with."""
    functions: Sequence[str] = ()
    """The names of judges that have no column. With any, only the columns that are named are judges."""

    @property
    def named(self) -> list[str]:
        seated = [one for one in self.seated if one not in self.functions]
        return [*self.labels, *self.judges, *seated, *([self.item] if self.item else [])]

    @property
    def scale(self) -> Scale:
        return scale_of(self.settings)

    def on_its_scale(self, ids: Iterable[str]) -> list[Criterion]:
        """A criterion for each id or, with none, the one that has no name."""
        return [Criterion(one, self.scale) for one in list(ids) or [""]]

    def parts(self, name: str) -> NameParts:
        return split_name(name, self.criteria, compares=self.scale.compares)


def table_options(**given: Any) -> TableOptions:
    return _from_options(TableOptions, given)


def layout_on_scale(layout: Layout, options: TableOptions, criteria: Sequence[str], /, **scale: Any) -> Layout:
    """``scale`` has the keys of a criterion in a plan."""
    settings = _from_options(CriterionSettings, scale)
    if not scale_of(settings).takes_thresholds and (options.pass_if or options.pass_words or options.fail_words):
        raise InputError(
            f"A {settings.scale} scale keeps its values, so it takes no threshold and no word for PASS or FAIL."
        )
    named = _from_options(Plan, {"criteria": dict.fromkeys(map(as_criterion_id, criteria), settings)}).criteria
    return replace(layout, settings=settings, criteria=tuple(named))


def _from_options(model: type[Model], given: Mapping[str, Any]) -> Model:
    """Options from a command line or a call, where None is not given."""
    try:
        return model.model_validate({key: value for key, value in given.items() if value is not None})
    except ValidationError as error:
        raise InputError(*(describe("The options", "", one) for one in error.errors())) from error
