import json

import pytest

from support import request, run

SERVER = """
    from fastmcp import FastMCP
    from fastmcp.server.transforms.search import BM25SearchTransform

    mcp = FastMCP("office", transforms=[BM25SearchTransform(max_results=1)])

    @mcp.tool
    def send_mail(to: str) -> str:
        "Send a mail.\\x1b[2J"

    @mcp.tool
    def read_mail(folder: str) -> str:
        "Read the newest mail in one folder of the mailbox."
"""
DECLARED = {
    "toolint.toml": """
        [[role]]
        name = "desk"
        prompts = ["desk.md"]
        tools = ["tools.json"]
        search = { tool = "find_tools", loads = 1, keeps = 1, evicted-call = "fails" }
    """,
    "desk.md": "Help.",
    "tools.json": json.dumps(
        {"tools": [{"name": name, "inputSchema": {}} for name in ("find_tools", "send_mail", "book_room")]}
    ),
}


def test_a_known_search_is_replayed_exactly(tmp_path):
    result = run(tmp_path, "search", "mail", files={"server.py": SERVER})
    assert result.exit_code == 0
    for line in ("loads      send_mail", "over limit `read_mail`", "Exact: this is how FastMCP searches."):
        assert line in result.stdout
    assert "\\x1b[2J" in result.stdout


def test_queries_in_a_row_share_the_cache(tmp_path):
    text = run(tmp_path, "search", "mail", "--then", "room", "--then", "weather", files=DECLARED).stdout
    for line in ("drops out  `send_mail`", "stays      `book_room`", "dropped out fails", "Approximate:"):
        assert line in text


def test_json(tmp_path):
    result = run(tmp_path, "search", "mail", "--then", "room", "--role", "desk", "--format", "json", files=DECLARED)
    (role,) = json.loads(result.stdout)["roles"]
    assert (role["name"], role["exact"], role["indexed"]) == ("desk", False, 2)
    assert [(step["loaded"][0]["name"], step["dropped"], step["cache"]) for step in role["queries"]] == [
        ("send_mail", [], ["send_mail"]),
        ("book_room", ["send_mail"], ["book_room"]),
    ]


@pytest.mark.parametrize(
    ("files", "arguments", "complaint"),
    [
        (DECLARED, ["--role", "dusk"], "`desk`"),
        ({"request.json": request("Help.", "send_mail")}, [], "[role.search]"),
        ({}, [], "No agent role"),
    ],
)
def test_nothing_to_search_exits_2(tmp_path, files, arguments, complaint):
    result = run(tmp_path, "search", "mail", *arguments, files=files)
    assert (result.exit_code, result.stdout) == (2, "")
    assert complaint in result.stderr
