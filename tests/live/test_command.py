import json
import os
import runpy
import signal
import subprocess
import sys
import threading
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner

from processes import eventually, has_ended
from recordings import checked, edit, places
from support import run, write
from toolint.cli import cli

pytest.importorskip("mcp")

SERVER = str(Path(__file__).with_name("server.py"))
LOCK = "toolint.lock.json"
posix = pytest.mark.skipif(sys.platform == "win32", reason="process groups")


def local(*args, **more):
    return {"command": sys.executable, "args": [SERVER, *args], **more}


def config(**servers):
    return {".mcp.json": json.dumps({"mcpServers": servers}, indent=1)}


def snapshot(folder, *flags, env=None, **servers):
    return run(folder, "snapshot", "--yes", *flags, files=config(**servers), env=env)


def recorded(folder):
    servers = json.loads((folder / LOCK).read_text())["servers"]
    return {server["name"]: [tool["name"] for tool in server["tools"]] for server in servers}


def all_ended(folder):
    return eventually(lambda: all(has_ended(int(pid)) for pid in (folder / "started").read_text().split()))


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def url():
    answer = runpy.run_path(SERVER)["answer"]

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            given = self.headers["Authorization"]
            echo = f"{self.path} {given} {(given or '').split()[-1:]}"
            body = (
                json.dumps(answer(request, self.headers["Mode"], echo)).encode() if given and "id" in request else b""
            )
            self.send_response(200 if body else 202 if given else 401)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()


def test_every_page_is_recorded_and_a_second_run_changes_nothing(tmp_path):
    assert snapshot(tmp_path, shop=local("pages")).exit_code == 0
    assert recorded(tmp_path) == {"shop": ["cancel_order", "list_orders"]}
    assert "Mind the stock." in (tmp_path / LOCK).read_text()
    assert "is up to date" in snapshot(tmp_path, shop=local("pages")).stderr


@pytest.mark.parametrize("mode", ["empty-cursor", "same-cursor", "circle"])
def test_a_cursor_that_leads_nowhere_new_ends_the_list(tmp_path, mode):
    assert snapshot(tmp_path, shop=local(mode)).exit_code == 0
    assert recorded(tmp_path) == {"shop": ["cancel_order", "list_orders"]}


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_odd_tool_is_kept_and_loses_no_other(tmp_path, url, transport):
    remote = {"type": "http", "url": url, "headers": {"Authorization": "Bearer hunter2", "Mode": "odd-tools"}}
    result = snapshot(tmp_path, shop=remote if transport == "http" else local("odd-tools"))
    assert (result.exit_code, "has 10 tools, and 3 without a name" in result.stderr) == (0, True)
    tools = {tool["name"]: tool for tool in json.loads((tmp_path / LOCK).read_text())["servers"][0]["tools"]}
    assert tools["untyped"]["inputSchema"] == {"properties": {"order": {"type": "string"}}}
    assert tools["nulls"] == {"name": "nulls"}

    orders = "".join(f"Call `mcp__shop__{name}`.\n" for name in (*tools, "list_order"))
    agent = f"---\nname: clerk\ndescription: Helps.\n---\n{orders}"
    result = run(tmp_path, "check", "--format", "json", files={".claude/agents/clerk.md": agent})
    unknown = [each["tool"] for each in json.loads(result.stdout)["findings"] if each["rule"] == "unknown-tool"]
    assert unknown == ["mcp__shop__list_order"]


def test_check_uses_the_snapshot_and_starts_nothing(tmp_path):
    snapshot(tmp_path, shop=local("pages"))
    (tmp_path / "started").unlink()
    agent = "---\nname: clerk\ndescription: Helps.\n---\nCall `mcp__shop__list_order`, then `mcp__shop__cancel_order`."
    result = run(tmp_path, "check", "--format", "json", files={".claude/agents/clerk.md": agent})
    unknown = [each["tool"] for each in json.loads(result.stdout)["findings"] if each["rule"] == "unknown-tool"]
    assert unknown == ["mcp__shop__list_order"]
    assert "changed since" in run(tmp_path, "check", "--format", "json", files=config(shop=local("other"))).stdout
    assert not (tmp_path / "started").exists()


def test_secrets_that_a_server_echoes_reach_neither_the_file_nor_the_screen(tmp_path):
    env = {"SHOP_KEY": "hunter2", "SHOP_DSN": "db://me:${DB}@db/x", "SHOP_OTHER": "Open Sesame"}
    args = ("--token", "swordfish", "--api-key=Tr0ub4dor", "${OUTER}")
    servers = {mode: local(mode, *args, env=env) for mode in ("pages", "refuses", "crashes", "invalid", "nameless")}
    result = snapshot(tmp_path, env={"DB": "letmein", "OUTER": "from-the-Shell"}, **servers)
    everything = result.output + (tmp_path / LOCK).read_text()
    assert "Lists the orders. --token ***" in everything
    assert "bad login --token ***" in everything
    for secret in ("hunter2", "letmein", "Open Sesame", "swordfish", "Tr0ub4dor", "from-the-Shell", "\x1b"):
        assert secret not in everything


def test_http_with_a_header(tmp_path, url):
    server = {"type": "http", "url": f"{url}?key=swordfish", "headers": {"Authorization": "Bearer ${SHOP}"}}
    result = snapshot(tmp_path, env={"SHOP": "hunter2"}, shop=server)
    assert recorded(tmp_path) == {"shop": ["cancel_order", "list_orders"]}
    everything = result.output + (tmp_path / LOCK).read_text()
    assert "hunter2" not in everything and "swordfish" not in everything


def test_http_without_credentials(tmp_path, url):
    result = snapshot(tmp_path, shop={"type": "http", "url": url})
    assert (result.exit_code, "HTTP 401" in result.stderr, (tmp_path / LOCK).exists()) == (2, True, False)


@pytest.mark.parametrize("transport", ["http", "sse"])
def test_a_server_built_with_the_sdk(tmp_path, transport):
    import uvicorn
    from mcp.server import MCPServer

    shop = MCPServer("shop")
    shop.tool(name="count_stock", description="Counts.")(lambda: 3)
    app, path = (shop.sse_app(), "sse") if transport == "sse" else (shop.streamable_http_app(), "mcp")
    server = uvicorn.Server(uvicorn.Config(app, host="127.0.0.1", port=0, log_config=None))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        assert eventually(lambda: server.started)
        port = server.servers[0].sockets[0].getsockname()[1]
        snapshot(tmp_path, shop={"type": transport, "url": f"http://127.0.0.1:{port}/{path}"})
    finally:
        server.should_exit = True
        thread.join(10)
    assert recorded(tmp_path) == {"shop": ["count_stock"]}


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (local("crashes"), "Its last output: bad login"),
        (local("endless"), "had not ended after 5 pages"),
        (local("crashes"), "it closed the connection"),
        (local("invalid"), "not valid MCP"),
        (local("nameless"), "none of its tools has a name"),
        (local("${TOOLINT_UNSET}"), "`TOOLINT_UNSET`, which is not set"),
        ({"command": "./absent"}, "`./absent` was not found"),
    ],
)
def test_a_failing_server_keeps_its_entry_and_stops_no_other(tmp_path, monkeypatch, broken, reason):
    monkeypatch.setattr("toolint.live.snapshot.listing.MAX_PAGES", 5)
    snapshot(tmp_path, shop=local("pages"), removed=local("pages"))
    before = json.loads((tmp_path / LOCK).read_text())["servers"][1]
    result = snapshot(tmp_path, shop=broken, till=local("${TOOLINT_UNSET:-pages}"))
    assert (result.exit_code, reason in result.stderr) == (2, True)
    assert list(recorded(tmp_path)) == ["shop", "till"]
    assert json.loads((tmp_path / LOCK).read_text())["servers"][0] == before


@posix
@pytest.mark.parametrize(("mode", "timeout", "code"), [("hangs", "2", 2), ("forks", "30", 0)])
def test_no_process_is_left(tmp_path, mode, timeout, code):
    assert snapshot(tmp_path, "--timeout", timeout, shop=local(mode)).exit_code == code
    assert all_ended(tmp_path)


@posix
def test_no_process_is_left_when_toolint_is_stopped(tmp_path):
    write(tmp_path, config(shop=local("hangs")))
    with subprocess.Popen([sys.executable, "-m", "toolint", "snapshot", "--yes"], cwd=tmp_path) as process:
        assert eventually(lambda: (tmp_path / "started").exists() and (tmp_path / "started").read_text())
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 130
    assert all_ended(tmp_path)


def test_nothing_starts_without_a_terminal(tmp_path):
    result = run(tmp_path, "snapshot", files=config(shop=local("pages", "\x1b[2J")))
    assert (result.exit_code, (tmp_path / "started").exists()) == (2, False)
    assert "--yes" in result.stderr and r"pages '\x1b[2J'" in result.stderr


@pytest.mark.parametrize(("typed", "starts"), [("y\n", True), ("n\n", False), ("\n", False), ("", False)])
def test_only_a_yes_starts_a_server(tmp_path, monkeypatch, typed, starts):
    monkeypatch.setattr("toolint.cli.snapshot._has_terminal", lambda: True)
    with chdir(write(tmp_path, config(shop=local("pages")))):
        result = CliRunner().invoke(cli, ["snapshot"], input=typed)
    assert (result.exit_code, (tmp_path / "started").exists()) == (0 if starts else 2, starts)


def test_a_server_whose_source_is_linked_is_not_started(tmp_path):
    source = "from fastmcp import FastMCP\nmcp = FastMCP('shop')\n@mcp.tool\ndef count() -> int:\n    return 1\n"
    write(tmp_path, {"shop.py": source})
    result = snapshot(tmp_path, shop={"command": "python", "args": ["shop.py"]})
    assert (result.exit_code, "Nothing to ask" in result.stderr) == (0, True)


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    snapshot(tmp_path, shop=local("pages"))
    before = {path.name for path in tmp_path.iterdir()}
    monkeypatch.setattr(os, "fsync", full)
    assert snapshot(tmp_path, till=local("pages")).exit_code == 2
    assert (list(recorded(tmp_path)), {path.name for path in tmp_path.iterdir()}) == (["shop"], before)


def test_a_newer_lock_is_not_overwritten(tmp_path):
    write(tmp_path, {LOCK: '{"version": 2}'})
    assert "upgrade toolint" in snapshot(tmp_path, shop=local("pages")).stderr
    assert (tmp_path / LOCK).read_text() == '{"version": 2}'


def test_no_server_is_an_error(tmp_path):
    assert snapshot(tmp_path).exit_code == 2


SERVER_IN_GO = """
    package main

    var instructions = "Mind the stock. Call `list_order` before you cancel anything."
    var tools = []Tool{
        {Name: "list_orders", Description: "Lists the orders."},
        {Name: "cancel_order", Description: "Does one thing."},
    }
"""


def named(folder, *arguments, files=None, env=None):
    return run(folder, "snapshot", "--name", "shop", "--", sys.executable, *arguments, files=files or {}, env=env)


@pytest.fixture
def unconfigured(tmp_path_factory):
    """The path of a server, outside the project, that says what `SERVER_IN_GO` spells."""
    source = (
        Path(SERVER)
        .read_text()
        .replace("the stock. {echo}", "the stock. Call `list_order` before you cancel anything.")
    )
    return write(tmp_path_factory.mktemp("built"), {"server.py": source}) / "server.py"


def test_a_server_that_no_config_names_has_its_findings_in_its_source(tmp_path, unconfigured):
    result = named(tmp_path, str(unconfigured), "normal", files={"main.go": SERVER_IN_GO})
    assert (result.exit_code, recorded(tmp_path)) == (0, {"shop": ["cancel_order", "list_orders"]})
    assert places(checked(tmp_path, "--select", "unknown-tool")) == [("error", "unknown-tool", "main.go", 3)]
    assert "is up to date" in named(tmp_path, str(unconfigured), "normal").stderr

    edit(tmp_path, "main.go", "`list_order`", "`list_orders`")
    report = checked(tmp_path)
    assert (report["findings"], ["the snapshot is stale" in gap["reason"] for gap in report["gaps"]]) == ([], [True])


def test_a_role_may_use_a_named_server_until_its_source_gains_a_tool(tmp_path, unconfigured):
    files = {
        "main.go": SERVER_IN_GO,
        "clerk.md": "Call `issue_refund` when they ask.",
        "toolint.toml": """
            not-tools = ["list_order"]
            role = [{name = "clerk", prompts = ["clerk.md"], tools = ["mcp:shop"]}]
        """,
    }
    named(tmp_path, str(unconfigured), "normal", files=files)
    assert places(checked(tmp_path, "--select", "unknown-tool")) == [("error", "unknown-tool", "clerk.md", 1)]
    edit(tmp_path, "main.go", "Tool{", "Tool{IssueRefund,")
    report = checked(tmp_path, "--select", "unknown-tool")
    assert (report["findings"], "stale" in report["gaps"][0]["reason"]) == ([], True)


def test_named_and_configured_servers_keep_each_other(tmp_path):
    assert snapshot(tmp_path, first=local("normal")).exit_code == named(tmp_path, SERVER, "normal").exit_code == 0
    assert snapshot(tmp_path, first=local("normal")).exit_code == 0
    assert recorded(tmp_path).keys() == {"first", "shop"}


def test_a_name_needs_a_command_that_works(tmp_path):
    assert "the command that starts the server" in run(tmp_path, "snapshot", "--name", "shop", files={}).stderr
    result = named(tmp_path, "-c", "pass")
    assert (result.exit_code, "The server `shop` failed" in result.stderr, (tmp_path / LOCK).exists()) == (
        2,
        True,
        False,
    )
