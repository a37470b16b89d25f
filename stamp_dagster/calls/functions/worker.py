"""The process in which a judge's function runs. It takes a line of JSON for each call, and gives one back."""

import json
import os
import signal
import sys
import threading
from asyncio import Runner
from collections.abc import Sequence
from importlib import import_module
from operator import attrgetter
from queue import SimpleQueue
from typing import Any, BinaryIO

from stamp_dagster.calls.exchange import Case
from stamp_dagster.calls.functions.results import Result, call_function, raised
from stamp_dagster.core.criterion_settings import CriterionSettings
from stamp_dagster.scales import scale_of


def main(module: str, attribute: str, *folders: str) -> None:
    requests, results = _take_over_streams()
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, lines), daemon=True).start()

    def give(result: Result) -> None:
        results.write(json.dumps(result).encode() + b"\n")
        results.flush()

    sys.path[:0] = folders
    sys.modules.pop(module, None)  # The user's file may share its name with a module that is loaded.
    try:
        if not callable(function := attrgetter(attribute)(import_module(module))):
            raise TypeError(f"{attribute} is not a function")
    except BaseException as error:
        return give(raised(error))
    give({})
    with Runner() as runner:
        for request in map(json.loads, iter(lines.get, None)):
            give(call_function(function, _case(**request["case"]), request["settings"], runner))


def _case(scale: dict[str, Any], turns: list[list[str]], options: Sequence[str] = (), **texts: Any) -> Case:
    said = tuple((role, text) for role, text in turns)
    return Case(scale=scale_of(CriterionSettings(**scale)), turns=said, options=tuple(options), **texts)


def _take_over_streams() -> tuple[BinaryIO, BinaryIO]:
    """What the function prints goes nowhere: it would garble the results, and in a log it could leak held-out text."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return streams


def _listen(requests: BinaryIO, lines: "SimpleQueue[bytes]") -> None:
    """When the command is killed, this ends too, with all that the function has started."""
    for line in requests:
        lines.put(line)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
