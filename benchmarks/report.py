"""The report at full size: 100,000 labelled draws of 1 kB and 30 judges. Then the index of 50 such volumes."""

import tempfile
import time
from pathlib import Path

from stamp_dagster.core.disk import write_text
from stamp_dagster.core.settings import Workspace
from stamp_dagster.publishing.pages import write_index, write_report
from tests.report.builders import made_up


def main() -> None:
    results, tables = made_up(100_000, [f"judge-{n}" for n in range(30)], answer="Answer {}. " + "So it is. " * 100)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        for name in ("v", *(f"v{number}" for number in range(49))):
            (workspace.assets / name).mkdir(parents=True)
        start = time.process_time()
        write_report(results, workspace.reports / "v", tables)
        size = (workspace.reports / "v" / "index.html").stat().st_size
        print(f"report: {time.process_time() - start:.2f} CPU s, {size / 1e6:.1f} MB")
        for what, changed in (("first", range(49)), ("after one volume's run", [0])):
            for number in changed:
                write_text(workspace.reports / f"v{number}" / "figures.json", results.to_json())
            start = time.process_time()
            write_index(workspace)
            print(f"index, {what}: {time.process_time() - start:.2f} CPU s")


if __name__ == "__main__":
    main()
