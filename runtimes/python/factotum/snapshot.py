"""Work that is done once, before the snapshot, so that no run pays for it."""

import builtins
import gc
import linecache
import sys
import tempfile
import time
from importlib import import_module

from . import archives, clock, host, loop, missing, script, tools, web

PRELOADED = """
    argparse array base64 bisect calendar collections configparser contextlib copy csv dataclasses decimal
    difflib email.message email.parser email.utils encodings.ascii encodings.cp1252 encodings.cp437
    encodings.idna encodings.latin_1 encodings.utf_16 encodings.utf_8_sig enum fnmatch fractions functools
    glob gzip hashlib heapq hmac html html.parser itertools json logging math mimetypes operator pathlib pickle
    pprint re secrets shutil sqlite3 statistics string struct tarfile textwrap tomllib typing unicodedata
    urllib.parse uuid warnings xml.etree.ElementTree zipfile _strptime
""".split()

# Free heap in the snapshot, which spares small runs the growing of memory.
SLACK = 4 << 20


def take() -> None:
    """Prepare the interpreter, and hand it to the worker."""
    for name in PRELOADED:
        import_module(name)
    for part in (archives, clock, loop, missing, script, web):
        part.install()
    builtins.__dict__["tools"] = tools.TOOLS
    tempfile.tempdir = "/tmp"
    # The workspace comes last, so that it is listed only for what the standard library lacks.
    sys.path.append("/workspace")
    sys.orig_argv = ["python"]
    linecache.clearcache()
    script.rehearse()
    bytearray(SLACK)
    gc.collect()
    gc.freeze()
    arguments = ()
    host.ask(host.READY, b"%d %d" % (id(script.run), id(arguments)))
    time.time()  # never returns: the worker takes the snapshot here
