"""Questions to the broker, on the one address that leads out of the container."""

from http.client import HTTPConnection

CALL = "/call"


def ask(kind: str, question: bytes) -> bytes:
    """Send a question, and wait for the answer for as long as the owner takes."""
    connection = HTTPConnection("127.0.0.1", 3128)
    try:
        connection.request("POST", kind, question)
        return connection.getresponse().read()
    finally:
        connection.close()
