"""The base of every settings file's model."""

import unicodedata
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, model_validator

from stamp_dagster.core.errors import InputError, quote, suggest
from stamp_dagster.core.words import ALWAYS_PASS, NAME_RULE, PANEL, is_name, squash


class ConfigSection(BaseModel):
    """A frozen table of settings. Keys and choices may be in any letter case; an unknown key is an error."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _respell(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        spellings = {squash(name): name for name in fields}
        respelt: dict[str, Any] = {}
        for typed, value in data.items():
            key = spellings.get(squash(typed))
            if key is None:
                # The hint travels in the key, so that pydantic lists this among the file's other problems.
                hint = suggest(typed, fields) or f" The keys here are {', '.join(fields)}."
                respelt[f"{typed}\0{hint}"] = value
                continue
            if key in respelt:
                raise ValueError(f"{quote(key)} is given twice. Keep one.")
            annotation = fields[key].annotation
            if isinstance(value, str) and get_origin(annotation) is Literal:
                value = next((one for one in get_args(annotation) if squash(one) == squash(value)), value)
            respelt[key] = value
        return respelt


def _identifier(text: str) -> str:
    """As a table's ids are read: without padding, and with one encoding of each accent."""
    return unicodedata.normalize("NFC", text.strip())


def _name(text: str) -> str:
    if not is_name(_identifier(text)):
        raise ValueError(f"{quote(text)} can't be a name. {NAME_RULE}")
    return _identifier(text)


def judge_name(text: str) -> str:
    """Return the name without padding, or raise ``ValueError`` if no judge may have it."""
    if text.strip().casefold() in (ALWAYS_PASS, PANEL):
        raise ValueError(f"{quote(text)} is a name that the report keeps for its own rows. Choose another.")
    return _name(text)


def typed_judge_name(text: str, where: str) -> str:
    """As ``judge_name``, for an option or an argument."""
    try:
        return judge_name(text)
    except ValueError as error:
        raise InputError(f"{where}: {error}") from None


def as_list(value: Any) -> Any:
    """Let one value stand for a list of one."""
    return [value] if isinstance(value, str | int | float) else value


Identifier = Annotated[str, AfterValidator(_identifier)]
Name = Annotated[str, AfterValidator(_name)]
JudgeName = Annotated[str, AfterValidator(judge_name)]
JudgeNames = Annotated[tuple[JudgeName, ...], BeforeValidator(as_list)]
Words = Annotated[tuple[str, ...], BeforeValidator(as_list)]
