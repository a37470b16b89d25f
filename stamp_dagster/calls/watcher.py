"""How a run's calls are watched, and asked to stop."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar

from stamp_dagster.core.errors import StoppedError
from stamp_dagster.core.money import dollars

INTERRUPTED = "The run was interrupted. Start it again to go on."
TICK_SECONDS = 0.1
Result = TypeVar("Result")


@dataclass
class Progress:
    judge: str
    stage: str
    total: int
    done: int = 0
    spent_nano: int = 0
    started: float = field(default_factory=monotonic)

    def __str__(self) -> str:
        left = (monotonic() - self.started) * (self.total - self.done) / max(self.done, 1)
        spent = dollars(self.spent_nano / 1e9)
        return f"{self.judge}, {self.stage}: {self.done:,} of {self.total:,} calls, {spent}, about {left:,.0f} s left"


class Watcher:
    """Shows nothing. The command line has a subclass that draws bars."""

    def __init__(self) -> None:
        self.interrupted = False
        self.abandoning = threading.Event()
        """Set when the user won't wait even for the calls in flight."""
        self.replied = threading.Event()
        """Set once any judge has replied."""
        self.dagster_lock = threading.Lock()
        """Dagster deadlocks if two threads are in it at once. A command's thread holds this except while it asks."""

    def show(self, progress: Progress) -> None:
        """Called a few times a second while a judge is being asked."""

    def warn(self, text: str) -> None:
        """Something that the user should hear before the run ends."""

    def tell(self, text: str) -> None:
        """A warning that is for the terminal alone, and goes in no log: it may quote a service."""

    async def unless_interrupted(self, work: Awaitable[Result]) -> Result:
        """For work that costs nothing, and so is not waited for."""
        task = asyncio.ensure_future(work)
        while not (await asyncio.wait([task], timeout=TICK_SECONDS))[0]:
            if self.interrupted:
                task.cancel()
                await asyncio.gather(task, return_exceptions=True)
                raise StoppedError(INTERRUPTED)
        return task.result()

    @contextmanager
    def stepping_aside(self) -> Iterator[None]:
        """Let other judges' threads use Dagster while this one waits for replies."""
        held = self.dagster_lock.locked()  # In a run that the daemon started, nobody ever holds it.
        if held:
            self.dagster_lock.release()
        try:
            yield
        finally:
            if held:
                self.dagster_lock.acquire()

    @contextmanager
    def catching_interrupts(self) -> Iterator[None]:
        """Make Ctrl-C, or Dagster's Terminate, let calls in flight settle. A second one gives them up."""
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def interrupt(*_: object) -> None:
            if self.interrupted:
                self.abandoning.set()
                restore()
            self.interrupted = True

        for number in before:
            signal.signal(number, interrupt)
        try:
            yield
        finally:
            restore()
        if self.abandoning.is_set():
            raise StoppedError(INTERRUPTED)


class Listener(Watcher):
    """Keeps what it is told, to be shown afterwards."""

    def __init__(self) -> None:
        super().__init__()
        self.said: list[str] = []

    def warn(self, text: str) -> None:
        self.said.append(text)

    tell = warn
