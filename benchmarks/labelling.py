"""Labelling at full size: 100,000 draws of 1 kB, three seated judges, five models and two labellers."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import STAMP, measure
from stamp_dagster.core.settings import Workspace
from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.labelling.labellers import labeller_figures
from stamp_dagster.studies.labelling.page.address import Address
from stamp_dagster.studies.labelling.page.app import make_app
from stamp_dagster.studies.labelling.page.live import LiveSession
from stamp_dagster.studies.labelling.session import Session

DRAWS, ROUND = 100_000, 2_000


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.3f} s")


def write_volume(folder: Path) -> dict[str, str]:
    """Return each draw's true label. The judges are barely better than chance, so the planner has work."""
    random, rows = np.random.RandomState(0), np.arange(DRAWS)
    failed, ids = random.rand(DRAWS) < 0.2, [f"d{n}" for n in rows]
    folder.mkdir(parents=True)
    draws = pd.DataFrame({"draw_id": ids, "item_id": rows // 4, "model": rows % 5, "answer": "word " * 200})
    draws.to_csv(folder / "draws.csv", index=False)
    verdicts = {name: np.where(failed == (random.rand(DRAWS) < 0.52), "FAIL", "PASS") for name in "abc"}
    gradings = pd.DataFrame({"draw_id": ids, **verdicts}).melt("draw_id", var_name="judge", value_name="verdict")
    gradings.to_csv(folder / "gradings.csv", index=False)
    intake = 'reference = "first"\nagreement_floor = -1\nagreement_floor_reason = "A benchmark"'
    (folder / "volume.toml").write_text(f'[judges]\nseated = ["a", "b", "c"]\n[intake]\n{intake}')
    return dict(zip(ids, np.where(failed, "FAIL", "PASS").tolist(), strict=True))


def main() -> None:
    print("plan for J-C on vol003:", measure([*STAMP, "label", "plan", "vol003"], Path(__file__).parents[1]))
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        truth = write_volume(workspace.assets / "v")
        print(f"draw {ROUND:,}:", measure([*STAMP, "label", "draw", "v", "--size", str(ROUND)], folder))
        for name in ("first", "second"):
            session = Session(workspace, read_volume(workspace, "v", to_label=True), name)
            *earlier, next_to_last, last = session.batches()[0].left
            session.record.events.add(*(session.label_event(draw, truth[draw], "") for draw in earlier))
            client = make_app(LiveSession(workspace, "v", name, read_volume), Address("localhost", 80)).test_client()
            client.get("/")
            for draw, what in ((next_to_last, "a label"), (last, "the round's last label")):
                with timed(f"{name} labeller: {what}, and the next page"):
                    client.get("/left")  # As much as a posted label has to read.
                    session.label(draw, truth[draw])
                    assert client.get("/").status_code == 200
        volume = read_volume(workspace, "v")
        evidence = Evidence(volume.draws, volume.labels, volume.gradings)
        shadow = shadow_figures(volume.study, evidence)
        with timed("labellers, planner and pass rates"):
            figures = labeller_figures(volume.study, evidence, shadow)
        print(f"{len(figures)} figures, {sum(name.startswith('planner/') for name in figures)} from the planner")


if __name__ == "__main__":
    main()
