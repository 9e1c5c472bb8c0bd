"""The broker's tools as functions: tools.read_file(path="a.txt")."""

import json
import os
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from . import host


class ToolError(Exception):
    """A tool failed, or the call was refused."""

    __module__ = "tools"


def call(tool: str, arguments: Mapping[str, object]) -> Any:
    """Use a tool, and return its value."""
    text = json.dumps(arguments, allow_nan=False, default=encode)
    answer = host.ask(host.CALL, f"{tool}\0{text}".encode())
    if answer.startswith(b"!"):
        raise ToolError(answer[1:].decode(errors="replace"))
    return json.loads(answer)


def encode(value: object) -> object:
    """Let a path stand for its text."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)  # pyright: ignore[reportUnknownVariableType, reportUnknownArgumentType]
    raise TypeError(f"a tool's arguments must be JSON values, not {type(value).__name__}")


class Tools(ModuleType):
    """Has a function for any name. The broker says whether there is such a tool."""

    ToolError = ToolError

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)

        def use(*given: Any, **named: object) -> Any:
            if [type(value) for value in given] not in ([], [dict]):
                raise TypeError(f"tools.{name}() takes keyword arguments, as in tools.read_file(path='a.txt')")
            return call(name, dict(*given, **named))

        return use


TOOLS = Tools("tools")
