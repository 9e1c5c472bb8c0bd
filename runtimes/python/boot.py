"""Boot Python for its snapshot.

The arguments are the modules of the factotum package: a name, its source, and so on.
"""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

SOURCES = {
    f"factotum.{name}".removesuffix(".__init__"): source
    for name, source in zip(sys.argv[1::2], sys.argv[2::2], strict=True)
}


class Importer:
    """Imports from SOURCES."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in SOURCES:
            return None
        return ModuleSpec(name, self, is_package=name == "factotum")  # pyright: ignore[reportArgumentType]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(SOURCES[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


sys.meta_path.insert(0, Importer())  # pyright: ignore[reportArgumentType]
snapshot = import_module("factotum.snapshot")
del sys.meta_path[0]
snapshot.take()
