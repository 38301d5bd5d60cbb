"""`unchecked-tools`, `incomplete-role`, and the settings that close a Gap."""

import pytest

from support import findings, flagged, role, run, tool_names
from toolint.model import Severity

NAMES = ["find_order", "track_parcel", "issue_refund"]
BASE = "class Tool:\n    def schema(self):\n        return {'name': self.name, 'description': self.description}\n"
CLASSES = "from base import Tool\n" + "".join(
    f"class {name.title().replace('_', '')}(Tool):\n    name = '{name}'\n    description = '{text}'\n"
    "    def run(self):\n        return self.ask_the_shop()\n"
    for name, text in zip(NAMES, ["Look up one order.", "Give the scans of a parcel.", "Pay money back."], strict=True)
)
CALL = """
import openai, pickle, shop_tools
from shop_tools import *
messages = [{{"role": "system", "content": open("prompt.md").read()}}]
openai.OpenAI().chat.completions.create(model="gpt-4.1", messages=messages, tools={tools})
"""
UNKNOWN = "pickle.load(open('tools.pickle', 'rb'))"
KNOWN = "[{'type': 'function', 'function': each().schema()} for each in (FindOrder, TrackParcel, IssueRefund)]"


def shop(tools, told="Help the customer.", config=None):
    files = {"base.py": BASE, "shop_tools.py": CLASSES, "app.py": CALL.format(tools=tools), "prompt.md": told}
    return files | ({"toolint.toml": config} if config else {})


def rules(folder, files, **options):
    return [rule for rule, _ in flagged(folder, files, **options)]


def test_tools_that_no_role_holds_are_reported_once(tmp_path):
    [finding] = findings(tmp_path, shop(UNKNOWN))
    assert (finding.rule, finding.severity, finding.span.file) == ("unchecked-tools", Severity.WARNING, "shop_tools.py")
    assert "3 of the project's 3 tools" in finding.message


@pytest.mark.parametrize("tools", [KNOWN, f"{KNOWN} + {UNKNOWN}", f"{KNOWN}[:1]"])
def test_not_when_a_role_holds_them_or_every_role_is_known(tmp_path, tools):
    assert rules(tmp_path, shop(tools)) == []


@pytest.mark.parametrize(
    ("told", "expected"), [("Rate the review, in JSON.", []), ("Name a tool to run, in JSON.", ["unchecked-tools"])]
)
def test_a_call_without_tools_counts_only_if_its_prompt_speaks_of_them(tmp_path, told, expected):
    assert rules(tmp_path, shop("None", told)) == expected


def test_the_last_line_says_how_many_tools_were_checked_in_a_role(tmp_path):
    output = run(tmp_path, "check", files=shop(f"{KNOWN}[:1] + {UNKNOWN}")).stdout
    assert output.endswith("1 of the project's 3 tools were checked in a role.\n")


@pytest.mark.parametrize(("tools", "expected"), [(f"{KNOWN} + {UNKNOWN}", ["incomplete-role"]), (KNOWN, [])])
def test_a_team_can_ask_for_complete_roles(tmp_path, tools, expected):
    assert rules(tmp_path, shop(tools), extend_select=["incomplete-role"]) == expected


@pytest.mark.parametrize(
    ("listed", "expected"), [('"shop_tools.py"', NAMES), ('"shop_tools:TrackParcel"', ["track_parcel"])]
)
def test_a_role_takes_python_files_and_classes_as_its_tools(tmp_path, listed, expected):
    files = shop(UNKNOWN, config=f'[[role]]\nname = "desk"\nprompts = ["prompt.md"]\ntools = [{listed}]')
    found = role(tmp_path, files, "desk")
    assert (tool_names(found), found.is_complete) == (expected, True)


def test_a_listed_class_that_is_gone_fails_the_check(tmp_path):
    files = shop(KNOWN, config='[[role]]\nname = "desk"\nprompts = ["prompt.md"]\ntools = ["shop_tools:CancelOrder"]')
    result = run(tmp_path, "check", files=files)
    assert result.exit_code != 0
    assert "CancelOrder" in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("config", "severity"), [(None, Severity.WARNING), ('[[role]]\nname = "app"\ncomplete = true', Severity.ERROR)]
)
def test_complete_says_that_the_tools_which_were_found_are_all(tmp_path, config, severity):
    [finding] = findings(tmp_path, shop(f"{KNOWN} + {UNKNOWN}", "Call the greet_customer tool first.", config))
    assert (finding.tool, finding.severity) == ("greet_customer", severity)


@pytest.mark.parametrize(("tools", "is_listed"), [(UNKNOWN, True), (f"{KNOWN}[:2]", False)])
def test_init_lists_the_files_of_the_tools_if_no_role_holds_most_of_them(tmp_path, tools, is_listed):
    run(tmp_path, "init", files=shop(tools))
    assert ('# tools = ["shop_tools.py"]' in (tmp_path / "toolint.toml").read_text()) is is_listed


def test_a_declared_role_turns_an_order_for_a_missing_tool_into_an_error(tmp_path):
    config = '[[role]]\nname = "main"\nprompts = ["prompt.md"]\ntools = ["shop_*.py"]'
    assert run(tmp_path, "check", files=shop(UNKNOWN, config=config)).exit_code == 0
    assert run(tmp_path, "check", files={"prompt.md": "Call the no_such_tool_yet tool."}).exit_code == 1


SKILL = {".claude/skills/tea/SKILL.md": "---\nname: tea\ndescription: Makes tea when asked for it.\n---\nBoil water.\n"}
GO = 'package main\n\nvar brew = mcp.NewTool("brew_tea", mcp.WithDescription("Make one pot of tea"))\n'


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("main.go", GO),
        ("main.rs", 'impl Shop {\n\n#[tool(description = "Make one pot of tea")]\nfn brew_tea() {}\n}\n'),
        ("main.rb", 'TOOLS = [\n\n{ name: "brew_tea", description: "Make one pot of tea", input_schema: {} }]\n'),
    ],
)
def test_tools_in_a_language_that_is_not_read_are_no_all_clear(tmp_path, file, code):
    [finding] = findings(tmp_path, SKILL | {file: code})
    assert (finding.rule, finding.span.file, finding.span.line) == ("unchecked-tools", file, 3)


@pytest.mark.parametrize(
    "more",
    [
        {"view.ts": "interface Tool {\n  description: string;\n  inputSchema: object;\n}\n"},
        {
            "main.go": GO,
            "tools.json": '[{"name": "brew_tea", "description": "Make one pot of tea", "inputSchema": {}}]',
        },
    ],
)
def test_not_for_code_that_only_shows_tools_or_whose_tools_were_saved(tmp_path, more):
    assert "unchecked-tools" not in rules(tmp_path, SKILL | more)


def test_show_gives_the_kind_of_a_gap(tmp_path):
    assert "tools (outside): " in run(tmp_path, "show", files=shop(f"{KNOWN} + {UNKNOWN}")).stdout
