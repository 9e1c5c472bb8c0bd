"""Lets any script in the container say `import tools`."""

import sys
from importlib import import_module

sys.modules[__name__] = import_module("factotum.tools").TOOLS
