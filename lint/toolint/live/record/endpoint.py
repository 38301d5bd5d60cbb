"""The server on loopback that takes a command's requests, and answers or forwards them."""

from __future__ import annotations

import json
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any

import httpx

from toolint.live.record.traffic import Traffic
from toolint.live.record.upstream import Upstream, passed_on
from toolint.wire.answers import Answer, answer_to, as_json, side_answer
from toolint.wire.endpoints import Endpoint, endpoint_of

_MAX_BODY_BYTES = 256 * 2**20
_SECONDS_TO_FINISH = 5


@contextmanager
def listening(traffic: Traffic, upstream: Upstream | None) -> Iterator[str]:
    """Yields the server's URL."""
    with _Server(traffic, upstream) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
            with server.changed:  # a command may end before its last pair is logged
                server.changed.wait_for(lambda: not server.under_way, _SECONDS_TO_FINISH)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, traffic: Traffic, upstream: Upstream | None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.traffic, self.upstream = traffic, upstream
        self.under_way, self.changed = 0, threading.Condition()

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own looks up the host's name, which can take long

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(error := sys.exception(), OSError):  # else the command has hung up
            self.traffic.trouble(f"a request could not be handled ({type(error).__name__})")

    @contextmanager
    def busy(self) -> Iterator[None]:
        with self.changed:
            self.under_way += 1
        try:
            yield
        finally:
            with self.changed:
                self.under_way -= 1
                self.changed.notify_all()


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self) -> None:
        with self.server.busy():
            try:
                raw = self._body()
            except ValueError:
                self.close_connection = True
                return self._refuse(400, f"the body of {self._shown} is too large, or its length is wrong")
            endpoint = endpoint_of(self.path) if self.command == "POST" else None
            body = self._parsed(raw) if endpoint else None
            number = self.server.traffic.add(endpoint, body, dict(self.headers)) if endpoint and body else 0
            if self.server.upstream:
                status, reply = self._forward(self.server.upstream, raw, keeps_reply=bool(number))
            elif endpoint and body:
                status, reply = self._send(200, answer_to(endpoint, body, number))
            else:
                return self._answer_other(endpoint)
            if endpoint and body:
                self.server.traffic.log(endpoint, body, status, reply)
            return None

    do_DELETE = do_GET = do_HEAD = do_OPTIONS = do_PATCH = do_POST = do_PUT = _serve

    def log_message(self, format: str, *args: object) -> None:
        """A URL may hold a key."""

    @property
    def _shown(self) -> str:
        return f"`{self.command} {self.path.partition('?')[0][:80]}`"

    def _body(self) -> bytes:
        """Go and Node send a body of unknown length in chunks. Raises ValueError."""
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self._read(int(self.headers.get("Content-Length", 0)))
        body = bytearray()
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            body += self._read(size, len(body))
            self.rfile.readline(2)
        while self.rfile.readline(1000).strip():  # trailers
            pass
        return bytes(body)

    def _read(self, size: int, so_far: int = 0) -> bytes:
        if not 0 <= size <= _MAX_BODY_BYTES - so_far:
            raise ValueError(size)
        return self.rfile.read(size)

    def _parsed(self, raw: bytes) -> dict[str, Any] | None:
        with suppress(ValueError, RecursionError):
            if isinstance(body := json.loads(_decoded(raw, self.headers.get("Content-Encoding", ""))), dict) and body:
                return body
        self.server.traffic.trouble(
            f"the body of {self._shown} is no JSON object, or is packed in a way that we don't read"
        )
        return None

    def _answer_other(self, endpoint: Endpoint | None) -> None:
        if endpoint:
            self._send(400, _error("the body is no JSON object"))
        elif answer := side_answer(self.path.partition("?")[0]):
            self._send(200, answer)
        else:
            self._refuse(404, f"{self._shown} is no request for a model's reply; `--upstream` would forward it")

    def _refuse(self, status: int, reason: str) -> None:
        self.server.traffic.trouble(reason)
        self._send(status, _error(reason))

    def _send(self, status: int, answer: Answer) -> tuple[int, str]:
        data = answer.text.encode()
        self.send_response(status)
        self.send_header("Content-Type", answer.media_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else data)
        return status, answer.text

    def _forward(self, upstream: Upstream, raw: bytes, *, keeps_reply: bool) -> tuple[int, str]:
        headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in self.headers.items()]
        kept = bytearray() if keeps_reply and self.server.traffic.is_logged else None
        if kept is not None:  # the log can't be read if the reply is packed in a way that only the command knows
            headers = [(name, b"gzip" if _asks_for_packing(name, value) else value) for name, value in headers]
        try:
            with upstream.send(self.command, self.path, headers, raw) as response:
                self._relay(response, kept)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = f"{upstream.shown} can't be reached: {error or type(error).__name__}"
            self.server.traffic.trouble(reason)
            return self._send(502, _error(reason))
        return response.status_code, _decoded(bytes(kept or b""), response.headers.get("Content-Encoding", ""))

    def _relay(self, response: httpx.Response, kept: bytearray | None) -> None:
        """A stream that breaks off must look broken to the command too, so it gets no last chunk."""
        has_body = self.command != "HEAD" and response.status_code not in (204, 304)
        is_chunked = has_body and self.request_version != "HTTP/1.0"
        self.send_response_only(response.status_code, response.reason_phrase)
        for name, value in passed_on(response.headers.raw):
            self.send_header(name.decode("latin-1"), value.decode("latin-1"))
        self.send_header(*(("Transfer-Encoding", "chunked") if is_chunked else ("Connection", "close")))
        try:
            self.end_headers()
            for piece in response.iter_raw():
                if kept is not None:
                    kept += piece
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece) if is_chunked else piece)
            self.wfile.write(b"0\r\n\r\n" if is_chunked else b"")
        except (httpx.HTTPError, OSError) as error:
            self.close_connection = True
            if isinstance(error, httpx.HTTPError):
                self.server.traffic.trouble(f"the server's reply to {self._shown} broke off")


def _asks_for_packing(name: bytes, value: bytes) -> bool:
    return name.lower() == b"accept-encoding" and b"gzip" in value and (b"br" in value or b"zstd" in value)


def _decoded(raw: bytes, encoding: str) -> str:
    try:
        return httpx.Response(200, headers={"Content-Encoding": encoding}, content=raw).content.decode(errors="replace")
    except httpx.DecodingError:
        return ""


def _error(reason: str) -> Answer:
    return as_json({"error": {"type": "invalid_request_error", "message": f"toolint record: {reason}"}})
