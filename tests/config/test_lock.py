import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import roles, write
from toolint.config.lock import Lock, LockedServer, fingerprint, read_lock
from toolint.live.redaction import Redactor
from toolint.model import Span
from toolint.model.server import McpServer
from toolint.project.files import Files, Unreadable
from toolint.syntax.documents import Located

LOCK = "toolint.lock.json"
TOOLS = ({"name": "list_orders", "description": "Lists the orders.", "inputSchema": {"type": "object"}},)


def server(*args, name="shop", **more):
    return McpServer(name, Span("app/.mcp.json"), "npx", args, **more)


def lock_of(*servers):
    entries = tuple(LockedServer(each.name, each.span.file, fingerprint(each), TOOLS) for each in servers)
    return {LOCK: Lock(LOCK, entries).text()}


def test_the_nearest_lock_above_is_read_with_positions(tmp_path):
    entry = read_lock(Files(write(tmp_path, lock_of(server("a")))), "app").entry_for(server("a"))
    assert entry.tools == TOOLS and isinstance(entry.tools[0]["name"], Located)
    assert not entry.is_stale(server("a")) and entry.is_stale(server("b"))


def test_no_lock_is_an_empty_one(tmp_path):
    assert read_lock(Files(tmp_path), "app") == Lock(f"app/{LOCK}")


def test_a_nameless_server_is_never_given_the_tools_of_another(tmp_path):
    lock = read_lock(Files(write(tmp_path, lock_of(server("a", name=None)))), "")
    assert lock.entry_for(server("a", name=None)) and not lock.entry_for(server("b", name=None))


@pytest.mark.parametrize("text", ["[]", "<<<<", '{"version": 2, "servers": []}', '{"version": 1, "servers": [3]}'])
def test_a_bad_lock_is_unreadable(tmp_path, text):
    with pytest.raises(Unreadable):
        read_lock(Files(write(tmp_path, {LOCK: text})), "")


def test_a_lock_is_no_role(tmp_path):
    assert not roles(tmp_path, lock_of(server()))


@given(st.text("abcXYZ0189", min_size=1, max_size=30))
def test_the_fingerprint_does_not_depend_on_a_secret(secret):
    def using(value):
        args = ("--token", value, f"--api-key={value}", "-e", f"A={value}", "-H", f"X-Id: {value}")
        url = f"https://me:{value}@shop.example/mcp?key={value}"
        return server(*args, f'{{"apiKey": "{value}"}}', url=url, env={"A": value}, headers={"B": value})

    assert fingerprint(using(secret)) == fingerprint(using("other"))


def test_a_setting_that_is_a_plain_word_renames_nothing():
    tool = {"name": "postgres", "inputSchema": {"properties": {"mode": {"enum": ["readonly"]}}}}
    assert Redactor(["postgres"], ["readonly"]).data(tool) == tool


def test_an_encoded_secret_is_masked_too():
    assert Redactor(["p@ss w0rd"], []).text("p%40ss%20w0rd, cEBzcyB3MHJk") == "***, ***"
