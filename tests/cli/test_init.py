import json
import re
import tomllib

import pytest

from support import request, run, write
from toolint.run.starter_config import quoted

PROMPT = "You are a clerk. Call `find_order` first, and then call `cancel_order`.\n"
REMOTE = """
    from agents import Agent
    from vendor import load_tools

    clerk = Agent(name="clerk", instructions="Call `cancel_order` when asked.", tools=load_tools())
"""


def tools(*names):
    schema = {"type": "object", "properties": {}}
    return json.dumps([{"name": name, "description": "Looks it up.", "input_schema": schema} for name in names])


def init(folder, files):
    result = run(folder, "init", files=files)
    assert result.exit_code == 0, result.stderr
    assert "Wrote toolint.toml." in result.stdout
    assert "Next: " in result.stdout
    assert "toolint.toml:" not in run(folder, "check").stderr.partition("\n")[0]
    return tomllib.loads((folder / "toolint.toml").read_text("utf-8"))


def errors(folder):
    found = json.loads(run(folder, "check", "--format", "json").stdout)["findings"]
    return [(each["rule"], each["tool"]) for each in found if each["severity"] == "error"]


def uncomment(folder, *keys):
    path = folder / "toolint.toml"
    starts = "|".join(map(re.escape, keys))
    path.write_text(re.sub(rf"(?m)^# (?={starts})", "", path.read_text("utf-8")), "utf-8")


def test_an_empty_folder_gets_only_a_version(tmp_path):
    assert init(tmp_path, {}) == {"version": 1}


def test_a_lone_tool_file_becomes_the_complete_list(tmp_path):
    files = {"agents/clerk.md": PROMPT, "tools.json": tools("find_order")}
    assert errors(write(tmp_path, files)) == []
    assert init(tmp_path, files) == {"version": 1, "tools": ["tools.json"]}
    assert errors(tmp_path) == [("unknown-tool", "cancel_order")]


@pytest.mark.parametrize(
    ("prompt", "tool_file"),
    [
        ("prompts/{}.md", "tools/{}.json"),
        ("agents/{}/prompt.md", "agents/{}/tools.json"),
        ("prompts/{}_system.md", "{}-tools.json"),
    ],
)
def test_files_of_one_name_are_paired(tmp_path, prompt, tool_file):
    files = {prompt.format(name): PROMPT for name in ("boss", "clerk")}
    files[tool_file.format("clerk")] = tools("find_order")
    files[tool_file.format("boss")] = tools("find_order", "cancel_order")
    assert [role["name"] for role in init(tmp_path, files)["role"]] == ["boss", "clerk"]
    assert errors(tmp_path) == [("hidden-tool", "cancel_order")]


def test_a_tool_file_that_may_be_shared_stops_the_pairing(tmp_path):
    files = {
        "prompts/clerk.md": PROMPT,
        "tools/clerk.json": tools("find_order"),
        "tools/common.json": tools("cancel_order"),
    }
    assert "role" not in init(tmp_path, files)
    assert errors(tmp_path) == []


def test_scattered_tools_are_left_to_a_person(tmp_path):
    files = {"prompts/clerk.md": PROMPT, "a/x.json": tools("find_order"), "b/y.json": tools("track_order")}
    assert init(tmp_path, files) == {"version": 1}
    uncomment(tmp_path, "tools =", "[[role]]", "name =", "prompts =", "only =")
    assert errors(tmp_path) == [("unknown-tool", "cancel_order")]


@pytest.mark.parametrize("name", ['a "b"', "[id]", "受付", "it's #1", "a\nb", "a\x7f\u202eb", "a:b", "a\\b"])
def test_odd_file_names_give_a_config_that_loads(tmp_path, name):
    config = init(tmp_path, {f"prompts/{name}.md": PROMPT, f"tools/{name}.json": tools("find_order")})
    assert ("role" in config) == (name not in ("a:b", "a\\b"))
    assert errors(tmp_path) == [("unknown-tool", "cancel_order")] * ("role" in config)


def test_quoting_round_trips():
    text = "".join(map(chr, [*range(0x300), 0x2028, 0xFEFF, 0x1F600]))
    assert tomllib.loads(f"a = {quoted(text)}") == {"a": text}


def test_the_setting_that_a_gap_names_closes_it(tmp_path):
    summary = run(tmp_path, "check", files={"app.py": REMOTE}).stdout
    assert '`[[role]]` with `name = "clerk"`, and either `complete = true` or `tools`' in summary
    assert init(tmp_path, {}) == {"version": 1}
    uncomment(tmp_path, "[[role]]", "name =", "complete =")
    assert errors(tmp_path) == [("unknown-tool", "cancel_order")]


@pytest.mark.parametrize(("name", "content"), [("toolint.toml", ""), ("pyproject.toml", "[tool.toolint]\n")])
@pytest.mark.parametrize("below", ["", "app"])
def test_a_config_is_never_overwritten_or_shadowed(tmp_path, name, content, below):
    write(tmp_path, {name: content, "app/package.json": "{}", "app/a.json": request("Hello.")})
    result = run(tmp_path / below, "init")
    assert (result.exit_code, f"{name}` already" in result.stderr) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.rglob("*.toml")} == {name: content}


def test_from_a_subfolder_it_writes_at_the_top(tmp_path):
    write(tmp_path, {"pyproject.toml": "[project]\n", "prompts/clerk.md": PROMPT, "tools.json": tools("find_order")})
    assert "Wrote ../toolint.toml." in run(tmp_path / "prompts", "init").stdout
    assert errors(tmp_path) == [("unknown-tool", "cancel_order")]


def test_no_role_with_prompts_asks_for_the_tools(tmp_path):
    result = run(tmp_path, "check", files={"agents/clerk.md": PROMPT, "main.ts": ""})
    assert result.exit_code == 2
    for part in ("2 files (1 .md, 1 .ts)", "`agents/clerk.md`", "--tools tools.json", 'tools = ["tools.json"]'):
        assert part in result.stderr


def test_no_role_with_tools_asks_for_the_prompts(tmp_path):
    result = run(tmp_path, "check", "src", files={"src/main.ts": "", "schema/tools.json": tools("find_order")})
    assert result.exit_code == 2
    assert "Found tools (`schema/tools.json`), but no prompt" in result.stderr
    assert 'tools = ["schema/tools.json"]' in result.stderr


@pytest.mark.parametrize(
    ("files", "header"), [({"a.go": ""}, "[[role]]"), ({"pyproject.toml": "[tool.toolint]"}, "[[tool.toolint.role]]")]
)
def test_no_role_with_nothing_gives_a_table_to_fill_in(tmp_path, files, header):
    message = run(tmp_path, "show", files=files).stderr
    assert "Found no prompt and no tool" in message
    assert header in message
    assert ("toolint init" in message) == (header == "[[role]]")
