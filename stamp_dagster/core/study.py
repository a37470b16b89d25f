"""A volume's plan, resolved against its files."""

import hashlib
import json
from typing import Self, cast

from pydantic import Field

from stamp_dagster import __version__
from stamp_dagster.core.errors import InputError
from stamp_dagster.core.frozen import FrozenModel
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.plan import Plan
from stamp_dagster.core.seals import Seal
from stamp_dagster.core.split import DEV, SplitInUse
from stamp_dagster.core.table_options import LATEST_READING
from stamp_dagster.core.words import account_of


class Study(FrozenModel):
    """One reading of a volume's folder: the plan, who takes part, and the hash of each file read.

    A study with a section of its own has a subclass, and ``pipeline.py`` joins them all.
    """

    volume: str
    plan: Plan
    seated: tuple[str, ...]
    candidates: tuple[str, ...]
    reference: str | None
    consensus: tuple[str, ...] = ()
    """The labellers whose consensus is the reference, where it is no one person."""
    adjudicators: tuple[str, ...] = ()
    """Labellers who settle two others. They repeat those two, so they are no further opinion."""
    sources: dict[str, str]
    warnings: tuple[str, ...] = ()
    judges: dict[str, JudgeFile] = Field(default_factory=dict)
    models: dict[str, JudgeFile] = Field(default_factory=dict)
    """Those that answer its bank."""
    templates: dict[str, str] = Field(default_factory=dict)
    """The user's own prompts that the plan or a judge names."""
    code: dict[str, str] = Field(default_factory=dict)
    """For each judge that is the user's own code, the hash of its source."""
    versions: dict[str, int] = Field(default_factory=dict)
    """Of the built-in prompts and lines that the plan uses, by names such as ``prompt/fenced``."""
    reading: int = LATEST_READING
    """How conversations and replies are read. It is not among ``versions``, since an older seal lacks it."""
    repeated: tuple[str, ...] = ()
    """The judges whose recorded verdicts include repeats."""
    seals: tuple[Seal, ...] = ()
    split: SplitInUse | None = None

    @classmethod
    def plan_model(cls) -> type[Plan]:
        return cast("type[Plan]", cls.model_fields["plan"].annotation)

    @property
    def roster(self) -> tuple[str, ...]:
        return self.seated + self.candidates

    @property
    def reference_labellers(self) -> tuple[str, ...]:
        """Those whose labels decide."""
        return self.labellers_behind(self.reference)

    def labellers_behind(self, name: str | None) -> tuple[str, ...]:
        """The labeller of this name, or all who make the consensus."""
        return self.consensus if self.consensus and name == self.reference else tuple(filter(None, [name]))

    @property
    def partition_judges(self) -> tuple[str, ...]:
        """Every judge that has work in this volume."""
        return tuple(dict.fromkeys((*self.roster, *self.plan.other_judges)))

    @property
    def live(self) -> tuple[str, ...]:
        """The judges on the roster that are asked, rather than recorded."""
        return tuple(name for name in self.roster if name in self.judges and self.judges[name].live)

    @property
    def called(self) -> tuple[str, ...]:
        """Every judge that is asked, on the roster or not."""
        return tuple(name for name in self.partition_judges if name in self.judges and self.judges[name].live)

    @property
    def callees(self) -> dict[str, JudgeFile]:
        """The file of every model and judge that is asked, by the name that the ledger has for it."""
        models = {account_of(name): file for name, file in self.models.items()}
        return models | {name: self.judges[name] for name in self.called}

    @property
    def whom_it_calls(self) -> str:
        return "model or judge" if self.models else "judge"

    @property
    def binding(self) -> bool:
        return bool(self.seals) and not self.plan.exploratory

    @property
    def on_dev(self) -> bool:
        return self.split is not None and self.split.side == DEV

    @property
    def may_call(self) -> bool:
        return bool(self.seals) or self.plan.exploratory

    def refuse_unsealed_calls(self) -> None:
        if self.callees and not self.may_call:
            whom = self.whom_it_calls
            if self.on_dev:
                raise InputError(
                    f"{self.volume} is not sealed, so it calls no {whom}. To work on its dev items, set exploratory "
                    "= true in its volume.toml. Remove that when you are ready to seal."
                )
            raise InputError(
                f"{self.volume} is not sealed, so it calls no {whom}. Run `stamp seal {self.volume} --by NAME`, or "
                "set exploratory = true in its volume.toml; it can then seat nobody."
            )

    def wording(self) -> dict[str, object]:
        """What judges go by besides the draws: a user's own text or code, or the version of a built-in one."""
        own = {f"prompt/{name}": text for name, text in self.templates.items()}
        return {**self.versions, **own, **{f"function/{judge}": digest for judge, digest in self.code.items()}}

    def hidden_variants(self) -> dict[str, str]:
        """An opaque name for each variant that is run, and kept out of all that is published."""
        return {}

    def without_held_back(self) -> Self:
        """The study, less the text and the names that its plan holds back."""
        return self

    @property
    def fingerprint(self) -> str:
        """Differs between any two readings of different files."""
        parts = [__version__, self.sources, self.versions, self.reading]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
