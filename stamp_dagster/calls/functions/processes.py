"""Runs a function in processes of its own, one call at a time in each, so that a hang or a crash costs one draw."""

import asyncio
import json
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from stamp_dagster.calls.functions.results import Result, failed, timed_out
from stamp_dagster.calls.functions.source import FOLDERS, FunctionName
from stamp_dagster.core.settings import MAX_REPLY_BYTES
from stamp_dagster.core.words import ERROR

NOT_LOADED = "not_loaded"
LEAST_LOADING_SECONDS = 600
"""Importing it may download a model."""
_WORKER = "stamp_dagster.calls.functions.worker"


class FunctionProcesses:
    def __init__(self, function: FunctionName, root: Path, seconds: float) -> None:
        self._function = function
        self._root = root
        self._seconds = seconds
        self._idle: list[Process] = []

    async def call(self, request: Mapping[str, Any], after_loading: Callable[[], Awaitable[None]]) -> Result:
        loaded = bool(self._idle)
        process = self._idle.pop() if loaded else await self._start()
        try:
            if not loaded:
                if fault := await _next_result(process, max(self._seconds, LEAST_LOADING_SECONDS)):
                    return fault | {"fault": NOT_LOADED}
                await after_loading()
            assert process.stdin
            process.stdin.write(json.dumps(request).encode() + b"\n")
            result = await _next_result(process, self._seconds)
            if process.returncode is None:
                self._idle.append(process)
            return result
        finally:
            if process not in self._idle:
                await _end(process)

    async def close(self) -> None:
        while self._idle:
            await _end(self._idle.pop())

    async def _start(self) -> Process:
        """It finds the modules that this process does. In a session of its own, Ctrl-C lets its call finish."""
        return await asyncio.create_subprocess_exec(
            *(sys.executable, "-B", "-P", "-m", _WORKER, *self._function),
            *(self._root.resolve() / folder for folder in FOLDERS),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            cwd=self._root,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(one).resolve()) for one in sys.path)},
            limit=MAX_REPLY_BYTES,
            start_new_session=True,
        )


async def _next_result(process: Process, seconds: float) -> Result:
    """A process that gives none is ended."""
    assert process.stdout
    try:
        result: Result = json.loads(await asyncio.wait_for(process.stdout.readline(), seconds))
    except (TimeoutError, ValueError) as error:
        await _end(process)
        return timed_out(seconds) if isinstance(error, TimeoutError) else failed(ERROR, "Its process died.")
    return result


async def _end(process: Process) -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    await process.wait()
