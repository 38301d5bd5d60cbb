"""Forwards a request to the user's own server, and hands its reply on piece by piece."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import httpx

from toolint.errors import ToolintError

Headers = list[tuple[bytes, bytes]]

# These describe one connection, and not the message.
_OF_ONE_HOP = frozenset({
    b"connection", b"content-length", b"expect", b"host", b"keep-alive", b"proxy-authorization", b"proxy-connection",
    b"te", b"trailer", b"transfer-encoding", b"upgrade",
})  # fmt: skip
_VERSION = r"/v\d\w*"
_SECONDS_TO_CONNECT = 10


class Upstream:
    """It follows no redirect. It waits for a reply as long as the command does, since a model may think for long."""

    def __init__(self, url: str) -> None:
        try:
            self._url = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            raise ToolintError("`--upstream` is no valid URL.") from error
        if self._url.scheme not in ("http", "https") or not self._url.host or self._url.query or self._url.userinfo:
            raise ToolintError(
                "`--upstream` takes a base URL with no query or password, such as http://localhost:8080/v1."
            )
        self.shown = f"{self._url.scheme}://{self._url.netloc.decode()}"
        self._client = httpx.Client(
            timeout=httpx.Timeout(None, connect=_SECONDS_TO_CONNECT),
            limits=httpx.Limits(max_connections=None),
            trust_env=self._url.host not in ("localhost", "127.0.0.1", "::1"),  # a proxy can't reach those
        )

    def url_of(self, target: str) -> httpx.URL:
        """The base URL takes the place of ours, so a version that both have stands once."""
        base = self._url.raw_path.decode().rstrip("/")
        if target.startswith("/api/"):  # Ollama's own API lies beside its `/v1`
            base = base.removesuffix("/v1")
        elif re.search(_VERSION, base):
            target = re.sub(rf"\A{_VERSION}(?=/)", "", target)
        return self._url.copy_with(raw_path=(base + target).encode("latin-1"))

    @contextmanager
    def send(self, method: str, target: str, headers: Headers, body: bytes) -> Iterator[httpx.Response]:
        """Raises httpx.HTTPError. A request of our own making would have the client's default headers."""
        request = httpx.Request(method, self.url_of(target), headers=passed_on(headers), content=body)
        request.extensions["timeout"] = self._client.timeout.as_dict()
        response = self._client.send(request, stream=True)
        try:
            yield response
        finally:
            response.close()


def passed_on(headers: Iterable[tuple[bytes, bytes]]) -> Headers:
    return [(name, value) for name, value in headers if name.lower() not in _OF_ONE_HOP]
