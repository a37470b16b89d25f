"""Checks another tool's JSON against the few fields that an importer uses."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from stamp_dagster.core.errors import InputError, quote


class JsonModel(BaseModel):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, defer_build=True)


Model = TypeVar("Model", bound=JsonModel)


def validated(model: type[Model], value: Any, where: str, tool: str) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]  # Its value is not shown: it may be held out.
        path = quote(".".join(map(str, first["loc"])) or "the whole")
        raise InputError(
            f"{where}: this is not as {tool} writes it ({path}: {first['msg'].lower()}). Export it again."
        ) from None
