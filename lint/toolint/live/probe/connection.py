"""HTTP to one server. Each request has a deadline and a size limit, and none leaves the server's origin."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from enum import Enum, auto
from functools import cached_property
from typing import Any, Self

import httpx

from toolint.errors import ToolintError
from toolint.live.probe.address import Address, Key, origin_of
from toolint.live.redaction import Redactor
from toolint.version import __version__

LARGEST_BODY = 8 * 2**20
_CONNECT_SECONDS = 10
_LOOK_UP_SECONDS = 20
_MOST_RETRIES = 3
_MOST_REDIRECTS = 3
_ASKS_TO_WAIT = (429, 503)  # llama.cpp answers 503 while it loads its model
_REDACTED_BEYOND = 4096  # characters past the end of a quotation, so that no secret is cut in two first


class Unreachable(ToolintError):
    """No check can be made on this server."""

    def __init__(self, message: str, remedy: str | None) -> None:
        super().__init__(message)
        self.remedy = remedy


class Break(Enum):
    """Why an answer is missing, or is not whole."""

    DEAD = auto()
    SLOW = auto()
    CUT = auto()
    HUGE = auto()
    REDIRECTED = auto()


@dataclass
class Answer:
    """As much of a response as came."""

    status: int = 0
    headers: httpx.Headers = field(default_factory=httpx.Headers)
    body: bytearray = field(default_factory=bytearray)
    seconds: float = 0.0
    broke: Break | None = None
    cause: str = ""  # the error behind `broke`, or where the redirect leads

    @cached_property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", errors="replace")

    @cached_property
    def data(self) -> Any:
        """None unless the body is JSON."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.text)
        return None


class Connection:
    """The requests are asynchronous only because that gives each one a deadline, which a trickle can't put off."""

    def __init__(self, address: Address, key: Key | None, timeout: float, tell: Callable[[str], None]) -> None:
        self.address = address
        self.key = key
        self.timeout = timeout
        self._tell = tell
        self._redactor = Redactor([*address.secrets, key.value if key else ""], ())
        self._runner = asyncio.Runner()
        # Ctrl-C can cancel a request in the middle of a callback, whose error would be logged with a traceback.
        self._runner.get_loop().set_exception_handler(lambda *_: None)
        # A compressed body could unpack to any size.
        headers = {"User-Agent": f"toolint/{__version__}", "Accept-Encoding": "identity"}
        try:
            # By itself a transport reads SSL_CERT_FILE, and knows of no proxy. Plain HTTP needs no certificates.
            transport = httpx.AsyncHTTPTransport(verify=address.url.scheme == "https")
        except OSError as error:
            raise ToolintError(f"The certificates that SSL_CERT_FILE names can't be read: {error}.") from error
        self._client = httpx.AsyncClient(
            transport=transport,
            trust_env=False,
            headers=headers | ({"Authorization": f"Bearer {key.value}"} if key else {}),
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._client.aclose())

    def send(self, path: str, body: object) -> Answer:
        """Posts to a model, which may take long."""
        return self._with_retries(self.address.at(path), body, self.timeout)

    def look_up(self, path: str, body: object = None, **query: str) -> Answer:
        """Asks for what a server can tell at once. It is a GET unless there is a `body`."""
        url = self.address.at(path)
        return self._with_retries(
            url.copy_merge_params(query) if query else url, body, min(self.timeout, _LOOK_UP_SECONDS)
        )

    def quote(self, text: str, longest: int = 300) -> str:
        """The start of something that the server said, without secrets."""
        shown = self._redactor.text(text.strip()[: longest + _REDACTED_BEYOND])
        return shown if len(shown) <= longest else f"{shown[:longest]}..."

    def _with_retries(self, url: httpx.URL, body: object, seconds: float) -> Answer:
        patience = self.timeout
        answer = self._runner.run(self._exchange(url, body, seconds))
        for retry in range(_MOST_RETRIES):
            asked = seconds_to_wait(answer.headers.get("Retry-After", ""), time.time())
            wait = 2.0**retry if asked is None else asked
            if answer.status not in _ASKS_TO_WAIT or wait > patience:
                break
            self._tell(f"The server answered HTTP {answer.status}; trying again in {wait:.0f} s")
            time.sleep(wait)
            patience -= wait
            answer = self._runner.run(self._exchange(url, body, seconds))
        return answer

    async def _exchange(self, url: httpx.URL, body: object, seconds: float) -> Answer:
        answer, started = Answer(), time.monotonic()
        try:
            async with asyncio.timeout(seconds):
                await self._follow(url, body, answer)
        except TimeoutError:
            answer.broke = Break.SLOW
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            answer.broke, answer.cause = Break.DEAD, _first_cause(error)
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError) as error:
            answer.broke, answer.cause = Break.CUT, _first_cause(error)
        answer.seconds = time.monotonic() - started
        return answer

    async def _follow(self, url: httpx.URL, body: object, answer: Answer) -> None:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
        headers = {"Content-Type": "application/json"} if content else {}
        for _ in range(_MOST_REDIRECTS + 1):
            async with self._client.stream(method, url, content=content, headers=headers) as response:
                answer.status, answer.headers = response.status_code, response.headers
                if response.next_request is None:
                    await _read(response, answer)
                    return
                url = response.next_request.url
            if origin_of(url) != self.address.origin:
                break
            url = url.copy_with(userinfo=self.address.url.userinfo)
        answer.broke, answer.cause = Break.REDIRECTED, origin_of(url)


def seconds_to_wait(retry_after: str, now: float) -> float | None:
    """The header holds seconds or a date. None if it holds neither."""
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(date) - now)
    return None


async def _read(response: httpx.Response, answer: Answer) -> None:
    async for part in response.aiter_raw():
        answer.body += part
        if len(answer.body) > LARGEST_BODY:
            answer.broke = Break.HUGE
            return
        # Clients stop here, so a server need not close the stream.
        if answer.body[-32:].rstrip().endswith((b"\ndata: [DONE]", b"\ndata:[DONE]")):
            return


def _first_cause(error: BaseException) -> str:
    """httpx says only that "all connection attempts failed". The system's own error lies under that."""
    while (cause := error.__cause__ or error.__context__) and not isinstance(cause, asyncio.CancelledError):
        error = cause.exceptions[0] if isinstance(cause, ExceptionGroup) else cause
    if isinstance(error, ConnectionRefusedError):
        return "the connection was refused"
    return str(error) or type(error).__name__
