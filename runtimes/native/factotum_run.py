"""Runs the source in the first argument, with `tools` predefined and tracebacks of its own lines."""

import builtins
import linecache
import sys
import traceback
from importlib import import_module
from types import ModuleType


def main() -> None:
    source, name = sys.argv[1:3]
    sys.argv, sys.path[0] = sys.argv[2:], ""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    builtins.__dict__["tools"] = import_module("factotum.tools").TOOLS
    script = sys.modules["__main__"] = ModuleType("__main__")
    script.__file__ = name
    try:
        exec(compile(source, name, "exec"), vars(script))
    except Exception as error:
        traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        sys.exit(1)


main()
