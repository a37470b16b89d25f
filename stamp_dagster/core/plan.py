"""The part of ``volume.toml`` that every study shares. A study adds its own section in a subclass."""

from collections import Counter
from typing import Self

from pydantic import Field, model_validator

from stamp_dagster.core.collect import Collect
from stamp_dagster.core.criterion_settings import Criteria
from stamp_dagster.core.money import MOST_USD, Cap
from stamp_dagster.core.section import ConfigSection, JudgeName, JudgeNames
from stamp_dagster.core.split import Split
from stamp_dagster.core.table_options import TablesSection

DEFAULT_SEED = 20261005
DEFAULT_PROMPT = "fenced"


class Judges(ConfigSection):
    seated: JudgeNames = ()
    """The judges in use. Their verdicts give models their rates, and the weakest sets a candidate's bar for
    agreement."""
    candidates: JudgeNames = ()
    """The judges on trial."""
    tier_one: JudgeName | None = None
    """The seated judge behind published pass rates."""

    @model_validator(mode="after")
    def _each_judge_has_one_role(self) -> Self:
        counts = Counter(name.casefold() for name in self.seated + self.candidates)
        for name in self.seated + self.candidates:
            if counts[name.casefold()] > 1:
                raise ValueError(f"{name!r} is named twice. List it once, as seated or as a candidate.")
        if self.tier_one is not None and self.tier_one not in self.seated:
            raise ValueError(f"tier_one is {self.tier_one!r}, which is not seated. Name a seated judge.")
        return self


class Plan(ConfigSection):
    title: str = ""
    """The report's title."""
    credit: str = ""
    """Who made the data, and under what licence. The report prints it."""
    exploratory: bool = False
    """Lets the volume call judges without a seal. Its results can then seat nobody."""
    seed: int = Field(DEFAULT_SEED, ge=0, lt=2**32)
    """For every random choice."""
    cap_usd: float = Field(0, ge=0, le=MOST_USD)
    """The most that all calls ever made for the volume may cost. At 0, nothing that costs money runs."""
    halt_at: float = Field(0.95, gt=0, le=1)
    """The share of the cap at which the volume halts."""
    criterion: str = ""
    """What a passing answer does, for draws that have no criterion of their own."""
    criteria: Criteria = Field(default_factory=dict)
    """A table for each criterion, up to 50. With none, there is one, on PASS and FAIL."""
    judges: Judges | None = None
    """The roster, by the names of judges' files. Without it, every recorded judge is a candidate."""
    collect: Collect | None = None
    """Which models answer the bank."""
    split: Split | None = None
    """Sets dev items apart from test items. Give one of its two keys."""
    tables: TablesSection = Field(default_factory=TablesSection)
    """How to read the volume's tables."""

    @property
    def prompts(self) -> tuple[str, ...]:
        """Every prompt that a live judge may be shown."""
        return ()

    @property
    def other_judges(self) -> tuple[str, ...]:
        """Judges that have work in the volume whether or not they are on its roster."""
        return ()

    @property
    def labels_to_come(self) -> int:
        """How many labels each labeller may add after the seal. 0 lets a labeller's labels arrive once."""
        return 0

    def cap(self, file: str, purse: str = "") -> Cap:
        """``file`` is its own name. A ``purse`` holds spending that is outside the volume's cap, and has its own."""
        return Cap(self.cap_usd, self.halt_at, file)

    def rough(self) -> Self:
        """The plan with next to no resampling. Figures count the same draws under it, but their intervals are void."""
        return self
