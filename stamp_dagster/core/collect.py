"""``[collect]`` in a plan: the models that answer a volume's bank of questions."""

from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from stamp_dagster.core.section import ConfigSection, Name, as_list

MOST_MODELS = 50


class Collect(ConfigSection):
    models: Annotated[tuple[Name, ...], BeforeValidator(as_list)]
    """Up to 50 names of files in ``resources/models/``."""
    draws: int = Field(1, ge=1, le=100)
    """How many answers each model gives to each question."""
    show_context: bool | None = None
    """False where the context is for judges alone, as a reference answer is. Left out, it is shown, with a warning."""

    @model_validator(mode="after")
    def _each_model_once(self) -> Self:
        if not 1 <= len(self.models) <= MOST_MODELS:
            raise ValueError(f"models names from 1 to {MOST_MODELS} files in resources/models.")
        folded = [name.casefold() for name in self.models]
        if twice := [name for name in self.models if folded.count(name.casefold()) > 1]:
            raise ValueError(f"{twice[0]!r} is named twice. List it once, and set draws for more answers.")
        return self
