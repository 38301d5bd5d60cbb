"""URLs, keys, and servers that misbehave."""

import base64
import gzip
import json
import signal
import socket
import subprocess
import sys
import threading
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from live.probe.mocks import CHAT, Raw, as_json, calls, chunk, error, events, says
from live.probe.projects import PASSED, UNDECIDED, shop, verdict
from support import write
from toolint.live.probe import connection
from toolint.live.probe.address import key_for, read_address

KEY = "plain-looking-value"
PAGE = Raw(200, b"<!DOCTYPE html><title>Chat</title>", (("Content-Type", "text/html"),))


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are not really made. The clock stands at 1,000."""
    made = []
    clock = SimpleNamespace(sleep=made.append, time=lambda: 1000, monotonic=connection.time.monotonic)
    monkeypatch.setattr(connection, "time", clock)
    return made


def on_chat(raw):
    return lambda seen: seen.path == CHAT and raw


def at_first(*responses):
    pending = list(responses)
    return lambda seen: seen.path == CHAT and pending and pending.pop(0)


@pytest.mark.parametrize("tail", ["", "/", "/v1", "/v1/", CHAT, f"{CHAT}/", "/v1/models", "/api/chat", "/api", "/#/"])
@pytest.mark.parametrize("scheme", ["http://", ""])
def test_a_url_is_taken_as_pasted(serve, checks, scheme, tail):
    assert verdict(checks(f"{scheme}{serve().host}{tail}")["model"]) == PASSED


@pytest.mark.parametrize(
    ("given", "origin", "bases"),
    [
        ("models.example/v1", "https://models.example", ("/v1",)),
        ("models.example:8000", "http://models.example:8000", ("/v1", "")),
        ("localhost", "http://localhost", ("/v1", "")),
        ("[::1]:8080", "http://[::1]:8080", ("/v1", "")),
        ("https://models.example/v1beta/openai/", "https://models.example", ("/v1beta/openai/v1", "/v1beta/openai")),
        ("https://models.example/llm/chat/completions", "https://models.example", ("/llm", "/llm/v1")),
    ],
)
def test_the_scheme_and_the_bases(given, origin, bases):
    address = read_address(given)
    assert (address.origin, address.bases) == (origin, bases)


@pytest.mark.parametrize("url", ["", "ftp://127.0.0.1", "http://", "127.0.0.1:99999", "me:hunter2@127.0.0.1:x", "a b"])
def test_a_bad_url_is_refused_and_not_repeated(probe, url):
    result = probe(url)
    assert result.exit_code == 2
    assert "http or https address" in result.stderr and "hunter2" not in result.stderr


@pytest.mark.parametrize(
    ("flags", "env", "is_sent"),
    [
        ((), {"TOOLINT_API_KEY": f"{KEY}\n"}, True),
        (("--key-env", "MY_KEY"), {"MY_KEY": KEY, "TOOLINT_API_KEY": "other"}, True),
        (("--key-env", "OPENAI_API_KEY"), {"OPENAI_API_KEY": KEY}, True),
        ((), {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "{url}/v1"}, True),
        ((), {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "https://models.example/v1"}, False),
        ((), {"OPENAI_API_KEY": KEY}, False),
    ],
)
def test_a_key_goes_only_where_it_was_meant_to(serve, probe, flags, env, is_sent):
    server = serve()
    result = probe(server, *flags, env={name: value.format(url=server.url) for name, value in env.items()})
    assert {seen.headers.get("Authorization") for seen in server.seen} == {f"Bearer {KEY}" if is_sent else None}
    assert KEY not in result.output


def test_openais_key_is_for_openais_https_address():
    environment = {"OPENAI_API_KEY": KEY}
    assert key_for(read_address("api.openai.com"), None, environment).value == KEY
    assert key_for(read_address("http://api.openai.com"), None, environment) is None


@pytest.mark.parametrize(
    ("name", "value"), [("gsk_pasted4real", None), ("MY_KEY", "two\nlines"), ("MY_KEY", "schlüssel")]
)
def test_an_unusable_key_is_not_repeated(serve, probe, name, value):
    server = serve()
    result = probe(server, "--key-env", name, env={name: value})
    assert (result.exit_code, server.seen) == (2, [])
    assert not any(word in result.output for word in ("pasted", "lines", "schl"))


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize(
    "answer",
    [
        error(401, f"Bad: {KEY}"),
        error(500, "x " * 143 + KEY),
        says(f"{KEY} and password: hunter2"),
        calls(KEY),
        Raw(200, KEY.encode()),
    ],
)
def test_a_secret_that_the_server_repeats_is_masked(serve, probe, answer, form):
    result = probe(serve(answer=lambda _: answer), "--format", form, env={"TOOLINT_API_KEY": KEY})
    assert "***" in result.output
    assert KEY[:8] not in result.output and "hunter2" not in result.output


def test_secrets_in_the_url_are_sent_and_never_shown(serve, probe):
    pair = base64.b64encode(b"me:hunter2").decode()
    server = serve(answer=lambda _: error(500, f"no hunter2, {pair} or s3cr3t here"))
    result = probe(f"http://me:hunter2@{server.host}/v1?key=s3cr3t")
    assert {(seen.headers["Authorization"], seen.query[:10]) for seen in server.seen} == {
        (f"Basic {pair}", "key=s3cr3t")
    }
    assert "HTTP 500" in result.output
    assert not any(secret in result.output for secret in ("hunter2", pair[:8], "s3cr3t"))


def test_control_sequences_stay_text(serve, probe):
    nasty = "\x1b]0;title\x07\x9b2J\u202e"
    server = serve(models=(nasty,), answer=lambda _: Raw(200, f"{nasty}\n::error::x".encode()))
    result = probe(server, files=shop(model=f"small{nasty}"), env={"FORCE_COLOR": "1"})
    assert "\\x1b]0;title" in result.stdout
    assert not any(control in result.output for control in ("\x1b]", "\x07", "\x9b", "\u202e", "\n::"))


def test_no_proxy_is_used(serve, probe):
    proxy = serve()
    env = dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), proxy.url) | {"NO_PROXY": None, "no_proxy": None}
    assert (probe(serve(), env=env).exit_code, proxy.seen) == (0, [])


@pytest.mark.parametrize("change", ["port", "host", "scheme"])
def test_a_redirect_to_another_origin_is_not_followed(serve, probe, change):
    server, other = serve(), serve()
    places = {
        "port": other.url,
        "host": server.url.replace("127.0.0.1", "localhost"),
        "scheme": f"https://{server.host}",
    }
    server.intercept = lambda _: Raw(307, headers=(("Location", f"{places[change]}/moved"),))
    result = probe(server)
    assert result.exit_code == 2
    assert f"redirects to {places[change]}, which was not contacted" in result.stderr
    assert other.seen == [] and "/moved" not in {seen.path for seen in server.seen}


def test_a_redirect_within_the_origin_is_followed_but_not_for_ever(serve, checks, probe):
    moved = serve(intercept=lambda seen: "old" in seen.path and Raw(308, headers=(("Location", seen.path[4:]),)))
    assert verdict(checks(f"{moved.url}/old/v1")["second-call"]) == PASSED
    assert "keeps redirecting" in probe(serve(intercept=lambda _: Raw(302, headers=(("Location", "/"),)))).stderr


def test_a_dead_server(probe):
    with socket.socket() as reserved:  # bound, so that the port is ours, but not listening
        reserved.bind(("127.0.0.1", 0))
        result = probe(f"127.0.0.1:{reserved.getsockname()[1]}", "--format", "json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "the connection was refused" in result.stderr


@pytest.mark.parametrize(
    ("intercept", "words"),
    [
        (lambda _: error(401, "Invalid API Key"), "without a key (HTTP 401): Invalid API Key"),
        (on_chat(error(401, "Invalid API Key")), "--key-env"),
        (lambda _: PAGE, "a web page (HTTP 200)"),
        (on_chat(PAGE), "a web page (HTTP 200)"),
        (lambda _: PAGE._replace(status=502), "(HTTP 502): a web page"),
        (lambda _: error(404, "Not Found"), "Nothing is served at"),
        (lambda _: Raw(None, b"SSH-2.0-Mock\r\n\r\n"), "does not answer in HTTP"),
        (lambda _: Raw(None), "does not answer in HTTP"),
    ],
)
def test_what_is_no_usable_api_exits_2(serve, probe, intercept, words):
    result = probe(serve(intercept=intercept))
    assert (result.exit_code, words in result.stderr) == (2, True), result.stderr


def test_results_so_far_survive_a_server_that_shuts_us_out(serve, probe):
    result = probe(serve(answer=lambda _: error(403, "Quota spent")), "--format", "json")
    assert result.exit_code == 2
    assert '"template"' in result.stdout and "Quota spent" in result.stderr


def in_message(**message):
    return as_json({"choices": [{"message": message}]})


@pytest.mark.parametrize(
    "raw",
    [
        *(
            Raw(200, body)
            for body in (b"", b"{", b"\xff\xfe\x00", b"[" * 100_000, b"1" * 5000, b'data: {"choices": 1}')
        ),
        Raw(200, gzip.compress(b"{}"), (("Content-Encoding", "gzip"),)),
        *map(as_json, (None, [], [1], "text", {}, {"error": 1}, {"error": {"message": []}})),
        *(as_json({"choices": choices}) for choices in ([], 1, "text", {}, [None], [[]], [{}], [{"message": 1}])),
        *(in_message(tool_calls=given) for given in (1, "text", [1], {"a": 1})),
        in_message(content=5),
    ],
)
def test_a_malformed_reply_blames_the_server(serve, checks, raw):
    assert verdict(checks(serve(intercept=on_chat(raw)))["first-call"]) == (False, "server")


@pytest.mark.parametrize("junk", [None, 1, "x", "\ud800", [], [1], {}, {"a": []}, float("nan")])
def test_junk_in_any_field_crashes_nothing(serve, probe, junk):
    call = {"id": junk, "index": junk, "function": {"name": "find_order", "arguments": junk}}
    messages = [
        {"role": junk, "content": junk, "reasoning": junk},
        {"tool_calls": [call]},
        {"tool_calls": [call | {"function": junk}]},
    ]
    listing = as_json({"data": [junk, {"id": junk}, {"id": "small", "owned_by": junk, "aliases": junk, "meta": junk}]})
    for message in messages:
        whole = as_json({"choices": [{"message": message, "finish_reason": junk}], "usage": {"prompt_tokens": junk}})
        stream = Raw(200, events(chunk(message, junk), {"choices": junk}, json.dumps(junk), "[DONE]"))
        for answer in (whole, calls()):
            server = serve(
                answer=lambda body, answer=answer, stream=stream: stream if body.get("stream") else answer,
                intercept=lambda seen: seen.path == "/v1/models" and listing,
            )
            assert probe(server, "--format", "json").exit_code in (0, 1)


@pytest.mark.parametrize("first", [b"", b"HTTP/1.1 200 OK\r\nSlow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_silence_and_trickles_end_at_the_timeout(serve, probe, first):
    server = serve(intercept=lambda _: Raw(None, server.for_ever(b"x" if first else b"", first)))
    result = probe(server, "--timeout", "0.2")
    assert result.exit_code == 2
    assert "gave no whole answer" in result.stderr


def test_a_body_without_end_is_dropped(serve, checks):
    server = serve(answer=lambda _: Raw(200, server.for_ever(b"x " * 2**19, pause=0)))
    check = checks(server)["first-call"]
    assert "had not ended after 8 MiB" in check["detail"] and len(check["reply"]) < 2000


def test_a_stream_ends_at_done_though_the_server_keeps_it_open(serve, checks):
    stream = events(chunk({"tool_calls": calls()["tool_calls"]}), "[DONE]")
    server = serve(answer=lambda body: Raw(200, server.for_ever(b"", stream)) if body.get("stream") else calls())
    assert verdict(checks(server, "--timeout", "20")["streamed-call"]) == PASSED


@pytest.mark.parametrize(
    ("header", "expected"),
    [("7", 7), (formatdate(1030, usegmt=True), 30), (formatdate(5, usegmt=True), 0), ("soon", 1), ("-3", 0)],
)
def test_retry_after_is_honoured(serve, checks, waits, header, expected):
    found = checks(serve(intercept=at_first(error(429, "Slow down", Retry_After=header))))
    assert (waits, verdict(found["first-call"])) == ([expected], PASSED)


@pytest.mark.parametrize(("header", "expected"), [("86400", []), ("50", [50, 50]), ("", [1, 2, 4])])
def test_waiting_is_bounded(serve, probe, waits, header, expected):
    result = probe(serve(intercept=on_chat(error(429, "Slow down", Retry_After=header))))
    assert (waits, result.exit_code) == (expected, 2)
    assert "HTTP 429" in result.stderr


def test_a_limit_that_is_met_later_fails_no_check(serve, checks, waits):
    found = checks(serve(answer=lambda _: error(429, "Slow down", Retry_After="86400")))
    assert verdict(found["first-call"]) == verdict(found["thinking"]) == UNDECIDED


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_ctrl_c_exits_130(serve, tmp_path):
    asked = threading.Event()
    server = serve(answer=lambda _: asked.set() or Raw(200, server.for_ever(b" ")))
    command = [sys.executable, "-m", "toolint", "probe", "--url", server.url]
    with subprocess.Popen(
        command,
        cwd=write(tmp_path, shop()),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, b"Traceback" in errors) == (130, False)
