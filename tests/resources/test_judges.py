import threading
from types import SimpleNamespace

from stamp_dagster.calls.watcher import Progress, Watcher
from stamp_dagster.resources.judges import JudgesResource


def test_calls_go_on_while_the_runs_log_hangs_and_its_lines_are_written_later():
    link_is_back = threading.Event()
    written = []

    def write(text):
        written.append((text, link_is_back.wait(20)))

    with JudgesResource(watcher=Watcher()).logged(SimpleNamespace(info=write, warning=write)) as watcher:
        watcher.show(Progress("j", "gradings", total=9, done=1))
        watcher.warn("A warning.")
        link_is_back.set()
    assert [(text[:10], in_time) for text, in_time in written] == [("j, grading", True), ("A warning.", True)]
