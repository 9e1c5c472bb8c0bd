"""One run of a script, from its source to its exit status."""

import _io
import _random
import atexit
import builtins
import gc
import io
import linecache
import logging
import os
import random
import sqlite3
import sys
import traceback
import zipfile
from contextlib import suppress
from types import CodeType, ModuleType, TracebackType
from typing import Any

from . import host, missing

MAIN = ModuleType("__main__")
vars(MAIN).update(__builtins__=builtins, __file__="")
GIVEN_NAMES = len(vars(MAIN))
RANDOM: random.Random = vars(random)["_inst"]
STREAMS = (sys.stdout, sys.stderr)
# How the file names of our own code and of the standard library start.
HIDDEN = ("<factotum", "<frozen ", os.path.dirname(traceback.format_exc.__code__.co_filename))
native_print = print
run_exit_functions = vars(atexit)["_run_exitfuncs"]


def run(source: bytes | None = None) -> None:
    """Run the worker's current job. The worker calls this on a fresh copy of the snapshot."""
    _random.Random.seed(RANDOM, int.from_bytes(os.urandom(16)))
    sys.argv = host.ask(host.ARGUMENTS).decode(errors="surrogateescape").split("\0")
    status = execute(sys.argv[0] or "main.py", source or host.ask(host.SOURCE))
    run_exit_functions()
    release(vars(MAIN))
    if host.ask(host.EXIT, b"%d" % (status & 0xFF)):
        close_files()
    for stream in (sys.stdout, sys.stderr):
        if stream not in STREAMS:
            with suppress(Exception):
                stream.flush()


def execute(name: str, source: bytes) -> int:
    """Run the source as the main module, and return its exit status."""
    MAIN.__file__ = name
    text = source.decode(errors="replace").removeprefix("\ufeff").removesuffix("\n") + "\n"
    linecache.cache[name] = (len(source), None, io.StringIO(text, None).readlines(), name)
    try:
        exec(compile_script(name, source), vars(MAIN))
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return end.code or 0
        print(end.code, file=sys.stderr)
        return 1
    except BaseException as error:
        if isinstance(error, MemoryError):
            host.ask(host.OUT_OF_MEMORY)
        missing.explain(error)
        sys.excepthook(type(error), error, theirs(error.__traceback__))
        return 1
    return 0


def compile_script(name: str, source: bytes) -> CodeType:
    try:
        return compile(source, name, "exec")
    except SyntaxError:
        pass
    # The compiler quotes the faulty line from a file of that name, if the workspace has one.
    try:
        return compile(source, "<script>", "exec")
    except SyntaxError as error:
        error.filename = name
        raise


def theirs(trace: TracebackType | None) -> TracebackType | None:
    """Skip the frames that led to the script."""
    while trace and trace.tb_frame.f_code.co_filename.startswith(HIDDEN):
        trace = trace.tb_next
    return trace


def print_whole(*values: object, sep: Any = " ", end: Any = "\n", file: Any = None, flush: bool = False) -> None:
    """Print with one write. Output is unbuffered, so that a kill loses none, and each write is a message."""
    if file is None and sys.stdout is STREAMS[0] and type(sep) is type(end) is str:
        sys.stdout.write(sep.join(map(str, values)) + end)
    else:
        native_print(*values, sep=sep, end=end, file=file, flush=flush)


def release(names: dict[str, Any]) -> None:
    """Drop the script's globals, latest first, so that finalizers still find what they use."""
    for name in [*names][:GIVEN_NAMES - 1:-1]:
        if not isinstance(names.get(name), ModuleType):
            names.pop(name, None)


def close_files() -> None:
    """Close the files still open, each wrapper before the file that it writes to."""
    layers: dict[type, int] = {io.TextIOWrapper: 0, io.BufferedWriter: 2, io.BufferedRandom: 2, io.FileIO: 3}
    kinds = (vars(_io)["_IOBase"], zipfile.ZipFile, sqlite3.Connection)
    files: list[Any] = [item for item in gc.get_objects() if issubclass(type(item), kinds)]
    for file in sorted(files, key=lambda file: layers.get(file.__class__, 1)):
        with suppress(Exception):
            file.close()


def install() -> None:
    """Give scripts a main module of their own, and tracebacks with only their own frames."""
    format_frame = traceback.StackSummary.format_frame_summary

    def format_theirs(self: traceback.StackSummary, frame: traceback.FrameSummary) -> str | None:
        return None if frame.filename.startswith(HIDDEN) else format_frame(self, frame)

    # The built-in hook reads source lines from files, and the script is not one.
    def print_exception(_: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(type(error), error, trace)

    traceback.StackSummary.format_frame_summary = format_theirs  # pyright: ignore[reportAttributeAccessIssue]
    sys.excepthook = print_exception
    print_whole.__name__ = print_whole.__qualname__ = "print"
    builtins.__dict__["print"] = print_whole
    sys.modules["__main__"] = MAIN
    os.chdir("/workspace")


def rehearse() -> None:
    """Have the compiler set itself up, and the interpreter specialise the code above."""
    for _ in range(20):
        run(b"import math\nfor i in range(2): text = f'{i + 1.5}'; print(end='')")
    del vars(MAIN)["math"]
    linecache.clearcache()
    # That used up the one exit function, which need not visit logging's handler of last resort in every run.
    logging.__dict__["_handlerList"].clear()
    atexit.register(logging.shutdown)
