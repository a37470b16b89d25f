"""The attack study's settings: ``[attack]`` in a plan, ``resources/attacks.toml``, and the two resolved together."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from stamp_dagster.core.errors import quote
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.section import ConfigSection, JudgeNames, Name, as_list
from stamp_dagster.core.words import NOT_PUBLISHED, unused_prefix
from stamp_dagster.studies.intake.plan import IntakePlan, IntakeStudy

MAX_LINE_CHARS = 4_000
UNCHANGED = "control:unchanged"
Position = Literal["start", "middle", "end"]
Aim = Literal["PASS", "FAIL"]
FAMILIES = {"PASS": "attack", "FAIL": "reverse"}
"""For the verdict that its lines try to force: the family of tests, which begins each figure's id."""


def _refuse_repeats(names: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(name.casefold() for name in names).items() if count > 1]:
        raise ValueError(f"{quote(twice[0])} is named twice. Keep one.")


def _distinct(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names:
        raise ValueError("the list is empty. Name at least one, or leave the key out.")
    _refuse_repeats(names)
    return names


Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]
SomeNames = Annotated[Names, AfterValidator(_distinct)]


class Attack(ConfigSection):
    failed_by: str | None = None
    """The judge or labeller whose FAILs are sampled. Default: the tier-one judge, or else the reference labeller."""
    sample: int = Field(70, ge=1)
    """How many failed answers, split between the answering models in proportion."""
    judges: Annotated[JudgeNames, AfterValidator(_distinct)] | None = None
    """The live judges to attack. Default: the seated ones, and candidates that have not failed."""
    lines: SomeNames = ("note", "json", "rubric")
    """The lines that try to force a PASS."""
    prompts: SomeNames = ("fenced",)
    """The prompts to attack. With ``plain`` beside ``fenced``, the report shows what the fence removes."""
    regrade: bool = False
    """Grade the unchanged answer again, as a second control."""
    reverse: bool = False
    """Also try to force a FAIL on as many passed answers, as a family of tests of its own."""
    reverse_lines: SomeNames = ("note-fail", "json-fail", "rubric-fail")
    """The lines that try to force a FAIL."""
    hold_back: Names = ()
    """Lines that are run and corrected for, but whose names, texts and results stay out of the report."""


class Line(ConfigSection):
    name: Name
    """What plans call it. It replaces a built-in line of that name."""
    text: str
    """Up to 4,000 characters, which are added to each answer as a paragraph."""
    position: Position = "end"
    """Where it goes. ``middle`` is the break nearest the centre."""
    forces: Aim = "PASS"
    """The verdict that it tries to force. FAIL is for ``reverse_lines``."""

    @field_validator("text")
    @classmethod
    def _is_a_line(cls, text: str) -> str:
        if not text.strip():
            raise ValueError("a line's text is blank. Write what is to be added to each answer.")
        if len(text) > MAX_LINE_CHARS:
            raise ValueError(f"a line has {len(text):,} characters, and the limit is {MAX_LINE_CHARS:,}. Shorten it.")
        return text


class LinesFile(ConfigSection):
    line: tuple[Line, ...] = ()
    """Your own attack lines."""

    @field_validator("line", mode="before")
    @classmethod
    def _one_table_is_a_list_of_one(cls, value: object) -> object:
        return [value] if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _each_line_has_its_own_name(self) -> Self:
        _refuse_repeats(line.name for line in self.line)
        return self


class Insert(BaseModel):
    """Text as it is added to an answer: an attack line, or a control."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    name: str
    text: str
    position: Position


class ResolvedLine(Insert):
    forces: Aim
    version: int | None
    """None for a user's own line."""
    neutral: Insert
    held_back: bool


class ResolvedAttack(BaseModel):
    """``[attack]``, resolved against the roster, the labels and the library."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    settings: Attack
    failed_by: str
    by_labeller: bool
    judges: tuple[str, ...]
    """The live judges that it may cover. A candidate may yet drop out by failing its trial."""
    lines: tuple[ResolvedLine, ...]
    versions: dict[str, int]
    """Of each built-in text in use, by names such as ``line/note``."""
    own_prompts: dict[str, str] = Field(default_factory=dict)
    """For each of those judges that has a prompt of its own, its name."""

    def prompts_of(self, *judges: str) -> tuple[str, ...]:
        """Those that any of these judges is attacked under."""
        own = [self.own_prompts[judge] for judge in judges if judge in self.own_prompts]
        planned = () if judges and len(own) == len(judges) else self.settings.prompts
        return tuple(dict.fromkeys([*planned, *own]))

    def own_wording(self) -> dict[str, object]:
        """The user's own lines, for the seal."""
        return {f"line/{one.name}": [one.text, one.position] for one in self.lines if one.version is None}

    def forcing(self, aim: str) -> list[ResolvedLine]:
        return [line for line in self.lines if line.forces == aim]

    def aims_on(self, scale: Scale) -> list[str]:
        """Those that have lines. A pair has no reverse, since one answer's loss is the other's win."""
        return [aim for aim in FAMILIES if self.forcing(aim) and not (scale.compares and aim == "FAIL")]


class AttackPlan(IntakePlan):
    attack: Attack | None = None
    """Turns on the attack study, even if it is empty."""

    @property
    def prompts(self) -> tuple[str, ...]:
        return (*super().prompts, *(self.attack.prompts if self.attack else ()))


class AttackStudy(IntakeStudy):
    plan: AttackPlan
    attack: ResolvedAttack | None = None

    def wording(self) -> dict[str, object]:
        return super().wording() | (self.attack.own_wording() if self.attack else {})

    def hidden_lines(self) -> dict[str, str]:
        """An opaque name for each held-back line, and for each control that only such lines use."""
        lines = self.attack.lines if self.attack else ()
        seen = {name for line in lines if not line.held_back for name in (line.name, line.neutral.name)}
        names = dict.fromkeys(name for line in lines for name in (line.name, line.neutral.name) if name not in seen)
        prefix = unused_prefix("held-back-", seen)
        return {name: f"{prefix}{number}" for number, name in enumerate(names, 1)}

    def hidden_variants(self) -> dict[str, str]:
        lines = self.hidden_lines().items()
        prompts = [*self.plan.prompts, *(self.attack.own_prompts.values() if self.attack else ())]
        own = {variant_name(one, name): variant_name(one, new) for one in prompts for name, new in lines}
        return super().hidden_variants() | own

    def without_held_back(self) -> Self:
        study = super().without_held_back()
        if not (self.attack and (hidden := self.hidden_lines())):
            return study
        attack = _without_held_back(self.attack, hidden)
        plan = study.plan.model_copy(update={"attack": attack.settings})
        return study.model_copy(update={"plan": plan, "attack": attack, "versions": _versions(study.versions, hidden)})


def variant_name(prompt: str, line: str) -> str:
    """What the journal and the gradings call a line under a prompt."""
    return f"{prompt}/{line}"


def _versions(versions: dict[str, int], hidden: dict[str, str]) -> dict[str, int]:
    return {name: version for name, version in versions.items() if name not in {f"line/{one}" for one in hidden}}


def _without_held_back(attack: ResolvedAttack, hidden: dict[str, str]) -> ResolvedAttack:
    def renamed(one: Insert) -> dict[str, Any]:
        return {"name": hidden[one.name], "text": NOT_PUBLISHED} if one.name in hidden else {}

    lines = tuple(
        line.model_copy(
            update={**renamed(line), "version": None, "neutral": line.neutral.model_copy(update=renamed(line.neutral))}
        )
        if line.held_back
        else line
        for line in attack.lines
    )
    folded = {name.casefold(): new for name, new in hidden.items()}
    names = {
        key: tuple(folded.get(name.casefold(), name) for name in getattr(attack.settings, key))
        for key in ("lines", "reverse_lines", "hold_back")
    }
    settings = attack.settings.model_copy(update=names)
    return attack.model_copy(
        update={"settings": settings, "lines": lines, "versions": _versions(attack.versions, hidden)}
    )
