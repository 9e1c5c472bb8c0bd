"""Errors that say what the sandbox lacks, and what to use instead."""

import http.client
import os
import socket
import sqlite3
import subprocess
import sys
import threading
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import NoReturn

from . import tools

NO_PROCESSES = "this sandbox cannot start programs: do the work in Python, or use a tool"
NO_SOCKETS = "this sandbox has no sockets: use urllib.request or tools.web_fetch(url=...)"
NO_THREADS = "this sandbox has no threads: use a plain loop or asyncio"
ALTERNATIVES = {
    "pandas polars": "csv, sqlite3 and statistics",
    "numpy scipy": "math and statistics",
    "requests httpx aiohttp urllib3 ssl": "urllib.request, which handles HTTPS",
    "bs4 lxml": "html.parser or xml.etree",
    "pytz dateutil": "datetime and zoneinfo",
    "openpyxl docx": "zipfile and xml.etree",
    "matplotlib": "SVG text",
    "multiprocessing": "a plain loop",
}
DATABASE_HINTS = {
    "file is not a database": "or it is in WAL mode, which this sandbox's SQLite cannot open",
    "database is locked": "if an earlier run was stopped, remove the folder NAME.lock beside the database",
}


def refuse(kind: type[Exception], message: str) -> Callable[..., NoReturn]:
    def fail(*_: object, **__: object) -> NoReturn:
        raise kind(message)

    return fail


class ToolsImporter:
    """Answers "import tools", unless the workspace has a module of that name."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == "tools" else None  # pyright: ignore[reportArgumentType]

    def create_module(self, _: ModuleSpec) -> ModuleType:
        return tools.TOOLS

    def exec_module(self, _: ModuleType) -> None:
        pass


def explain(error: BaseException) -> None:
    """Add a hint to an error whose cause may be the sandbox."""
    if isinstance(error, sqlite3.DatabaseError) and str(error) in DATABASE_HINTS:
        error.args = (f"{error} ({DATABASE_HINTS[str(error)]})",)
    if isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        hint = "this sandbox has only the standard library, and no pip"
        if error.name.lstrip("_") in sys.stdlib_module_names:
            hint = "this sandbox's Python was built without it"
        for names, alternative in ALTERNATIVES.items():
            if error.name.lstrip("_") in names.split():
                hint += f"; use {alternative}"
        error.msg = f"{error.msg} ({hint})"


def install() -> None:
    no_processes, no_sockets = refuse(OSError, NO_PROCESSES), refuse(OSError, NO_SOCKETS)
    for owner, names, replacement in (
        (os, "system popen fork execv execvp", no_processes),
        (subprocess.Popen, "__init__", no_processes),
        (socket, "create_connection getaddrinfo gethostbyname", no_sockets),
        (socket.socket, "__init__", no_sockets),
        (http.client, "HTTPSConnection", no_sockets),
        (threading.Thread, "start", refuse(RuntimeError, NO_THREADS)),
    ):
        for name in names.split():
            setattr(owner, name, replacement)
    sys.meta_path.append(ToolsImporter())  # pyright: ignore[reportArgumentType]
