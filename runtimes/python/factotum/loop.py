"""An event loop and an executor for a world with timers, but no sockets or threads."""

import asyncio
import concurrent.futures
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class Executor(concurrent.futures.Executor):
    """Stands in for the pools of threads and processes, and does each piece of work as it is submitted."""

    def __init__(
        self,
        max_workers: int | None = None,
        thread_name_prefix: str = "",
        initializer: Callable[..., object] | None = None,
        initargs: tuple[object, ...] = (),
    ) -> None:
        if initializer:
            initializer(*initargs)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = Future[Any]()
        try:
            future.set_result(fn(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future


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

    def __init__(self) -> None:
        super().__init__()
        self._default_executor = Executor()

    def _process_events(self, _: None) -> None:
        pass

    def _write_to_self(self) -> None:
        pass

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        pass


def install() -> None:
    concurrent.futures.__dict__.update(ThreadPoolExecutor=Executor, ProcessPoolExecutor=Executor)
    asyncio.DefaultEventLoopPolicy._loop_factory = Loop  # pyright: ignore[reportAttributeAccessIssue]
