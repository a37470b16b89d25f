from itertools import count
from types import SimpleNamespace

import pytest

from stamp_dagster.pipeline import read_volume
from tests.formats.importers.builders import save, table


@pytest.fixture
def imported(stamp, root, workspace):
    """Import these arguments as a new volume. A dict or list among them is saved as a JSON file."""
    numbers = count()

    def run(*arguments):
        name = f"v{next(numbers)}"
        given = [
            save(root, f"{i}.json", one) if isinstance(one, dict | list) else one for i, one in enumerate(arguments)
        ]
        said = stamp("import", *given, "--volume", name).out
        volume = read_volume(workspace, name)
        return SimpleNamespace(
            said=said,
            study=volume.study,
            draws=volume.draws,
            labels=table(volume.labels, "draw_id", "labeller", "verdict"),
            verdicts={
                judge: rows["verdict"].fillna(rows["cause"]).tolist()
                for judge, rows in volume.gradings.groupby("judge")
            },
            folder=workspace.assets / name,
        )

    return run
