"""Questions to the worker that runs this interpreter."""

from os import pread, pwrite

# The kinds of question, as sandbox/wasm/worker/python.go numbers them.
READY, ARGUMENTS, SOURCE, EXIT, CALL, ZONE, OUT_OF_MEMORY = range(7)


def ask(kind: int, question: bytes = b"") -> bytes:
    """Send a question, and fetch the answer whose length comes back."""
    length = pwrite(0, question, kind)
    return pread(0, length, 0) if length else b""
