"""The intake's own table. Its other steps give figures or attempts."""

from pandera.typing import Series

from stamp_dagster.core.tables import Schema


class FailedTrials(Schema):
    """One row per candidate whose trial failed under a binding seal."""

    judge: Series[str]
    why: Series[str]

    @classmethod
    def is_made_from(cls, column: str, parent: type[Schema], source: str) -> bool:
        return source == "entry"
