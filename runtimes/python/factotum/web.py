"""urllib.request, by way of the broker's http_request tool."""

import base64
import io
import urllib.request
from http.client import HTTPMessage, responses
from typing import Any
from urllib.error import URLError
from urllib.response import addinfourl

from . import tools

DEFAULT_HEADERS = urllib.request.OpenerDirector().addheaders


class Response(addinfourl):
    """Offers what scripts use of http.client.HTTPResponse."""

    def __init__(self, value: dict[str, Any]) -> None:
        headers = HTTPMessage()
        for name, text in dict[str, str](value.get("headers") or {}).items():
            headers[name] = text
        content = io.BytesIO(base64.b64decode(value.get("body_base64") or ""))
        super().__init__(content, headers, value["url"], value["status"])
        self.reason = self.msg = responses.get(value["status"], "")

    def getheader(self, name: str, default: str | None = None) -> str | None:
        return self.headers.get(name, default)

    def getheaders(self) -> list[tuple[str, str]]:
        return self.headers.items()


class Handler(urllib.request.BaseHandler):
    """Stands in for urllib's handlers of HTTP and HTTPS."""

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        # Headers that the script did not set would make a plain read look like one that carries data.
        for name, value in self.parent.addheaders:
            if (name, value) not in DEFAULT_HEADERS and not request.has_header(name.capitalize()):
                request.add_unredirected_header(name, value)
        if request.data is not None and not request.has_header("Content-type"):
            request.add_unredirected_header("Content-type", "application/x-www-form-urlencoded")
        return request

    def http_open(self, request: urllib.request.Request) -> Response:
        arguments: dict[str, object] = {"url": request.full_url, "method": request.get_method()}
        if headers := request.header_items():
            arguments["headers"] = {name: header_text(value) for name, value in headers}
        if request.data is not None:
            arguments["body_base64"] = base64.b64encode(body(request.data)).decode()
        try:
            return Response(tools.call("http_request", arguments))
        except tools.ToolError as error:
            raise URLError(str(error)) from None

    https_request = http_request
    https_open = http_open


def header_text(value: object) -> str:
    return value.decode("latin-1") if isinstance(value, bytes) else str(value)


def body(data: Any) -> bytes:
    """Read a request's data: bytes, a file or an iterable of bytes."""
    if isinstance(data, str):
        raise TypeError("POST data should be bytes, not str: use text.encode()")
    if hasattr(data, "read"):
        return data.read()
    try:
        return bytes(memoryview(data))
    except TypeError:
        return b"".join(data)


def install() -> None:
    urllib.request.__dict__.update(HTTPHandler=Handler, HTTPSHandler=Handler)
