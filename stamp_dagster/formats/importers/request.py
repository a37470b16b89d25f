"""The options of ``stamp import``, as each importer applies them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from stamp_dagster.core.errors import quote
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import squash
from stamp_dagster.formats.importers.imported import Imported
from stamp_dagster.formats.importers.names import LoggedJudge
from stamp_dagster.formats.layout import Layout
from stamp_dagster.formats.values import as_text
from stamp_dagster.formats.verdict_words import VerdictWords, column_words


@dataclass(frozen=True)
class ImportRequest:
    """What the user said about the files."""

    layout: Layout = field(default_factory=Layout)
    options: TableOptions = field(default_factory=TableOptions)
    reference: str | None = None
    run: str | None = None
    held_out: bool = False
    alone: bool = True
    """False where there are several sources."""
    _readers: dict[tuple[str, bool], VerdictWords] = field(default_factory=dict, init=False)

    @cached_property
    def named_judges(self) -> set[str]:
        return set(map(squash, (*self.layout.judges, *self.layout.seated)))

    def keeps(self, *names: str) -> bool:
        """Whether to import the judge that goes by these names."""
        shorter = (self.layout.parts(name).who for name in names)
        return not self.layout.judges or not self.named_judges.isdisjoint(map(squash, (*names, *shorter)))

    def admits(self, found: Imported, what: str, *names: str, count: int = 1) -> bool:
        """Whether ``--judge`` keeps these verdicts. Those that it does not are counted as left out."""
        if not (kept := self.keeps(*names)):
            found.left_out[f"{what}, which --judge does not name"] += count
        return kept

    def threshold_name(self, judge: LoggedJudge) -> str:
        """The most exact of a judge's names that a threshold uses."""
        named = {squash(one.name) for one in self.options.thresholds}
        return next((name for name in reversed(judge.names) if squash(name) in named), judge.name)

    @property
    def about_held_out(self) -> bool:
        """Whether a source's items may be held out from outside it, by ``--held-out`` or by another source."""
        return self.held_out or not self.alone

    def may_quote(self, found: Imported) -> bool:
        """Whether an error may show a value. Any one draw may hold out its whole item."""
        return not (self.about_held_out or any(draw.get("held_out") for draw in found.draws.values()))

    def verdict(self, value: Any, name: str, *, label: bool = False, may_quote: bool = False) -> str | None:
        """Read a value on the scale, by the user's words and thresholds. Raises ``ValueError`` if none covers it."""
        if (name, label) not in self._readers:
            self._readers[name, label] = column_words(self.options, name, labels=label, scale=self.layout.scale)
        text = as_text(value).strip()
        try:
            return self._readers[name, label].read(text)
        except ValueError as error:
            raise ValueError(str(error) if may_quote else str(error).replace(quote(text), "its value")) from None
