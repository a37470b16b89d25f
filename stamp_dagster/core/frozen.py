"""The base of the models that the product writes and reads back. Those of users' settings are in ``section.py``."""

from pydantic import BaseModel, ConfigDict


class FrozenModel(BaseModel):
    # Most commands use few of these models, so each builds its validator on first use.
    model_config = ConfigDict(frozen=True, defer_build=True)
