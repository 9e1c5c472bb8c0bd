"""An asyncio event loop for a world with timers, but no sockets or threads."""

import asyncio
import time
from collections.abc import Callable
from typing import Any


class Selector:
    """Has nothing to wait for but the next timer."""

    def select(self, timeout: float | None) -> None:
        if timeout is None:
            raise RuntimeError("deadlock: every task is waiting, and nothing is left that could wake one")
        if timeout > 0:
            time.sleep(timeout)


class Loop(asyncio.BaseEventLoop):
    """Runs at once what it is asked to run in a thread."""

    _selector = Selector()

    def _process_events(self, _: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    def run_in_executor(self, executor: Any, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:  # pyright: ignore[reportIncompatibleMethodOverride]
        future = self.create_future()
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        return future


def install() -> None:
    asyncio.DefaultEventLoopPolicy._loop_factory = Loop  # pyright: ignore[reportAttributeAccessIssue]
