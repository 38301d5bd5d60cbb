import json

import pytest

from support import findings, flagged, prompt, role, roles, spelling, tool_names

BILLING = {"agents/billing.yaml": "instructions: Use refund_order for double charges.\ntools: [refund_order]"}
SAYS = "If it is damaged, call refund_order."
SCHEMA = {"name": "find_order", "description": "Finds an order.", "parameters": {"type": "object", "properties": {}}}


@pytest.mark.parametrize(
    "files",
    [
        {"agents/a.yaml": f"system_prompt: {SAYS}\ntools: [find_order]"},
        {"agents/a.yml": f"\ufeffagent:\r\n  prompt: {SAYS}\r\n  tools:\r\n  - name: find_order\r\n".encode()},
        {"a.yaml": f"agent:\n  name: a\n  instructions: {SAYS}\nmodel: m\ntools: [find_order]"},
        {"agents/a.yaml": "prompts: {path: a.txt}\ntools: [find_order]", "store/a.txt": SAYS},
        {"a.json": json.dumps({"systemPrompt": SAYS, "tools": [SCHEMA]})},
        {"a.toml": f'[[agents]]\nname = "a"\ninstructions = "{SAYS}"\ntools = ["find_order"]'},
        {"agents/a.md": f"---\ndescription: a: b\ntools: find_order, send_mail\n---\n{SAYS}"},
        {"agents/a.yaml": "prompt_file: prompts/a.md\ntools: [find_order]", "prompts/a.md": SAYS},
        {"agents/a.yaml": f"prompt: {SAYS}\ntools: tools.json", "tools.json": json.dumps([SCHEMA])},
    ],
)
def test_a_hidden_tool_is_an_error_in_every_format(tmp_path, files):
    [found] = [each for each in findings(tmp_path, BILLING | files) if each.severity == "error"]
    assert (found.rule, spelling(tmp_path, found.span)) == ("hidden-tool", "refund_order")


@pytest.mark.parametrize(
    "tools",
    [
        *(f"[{entry}]" for entry in ("github", "'order_*'", "shop.tools.find", "OrderTool", "order_tools", "{mcp: x}")),
        *(f"[find_order]\n{key}: [billing]" for key in ("mcpServers", "toolsets", "extends", "handoffs")),
        "{find_order: true}",
    ],
)
def test_what_may_hold_more_tools_is_a_gap(tmp_path, tools):
    files = BILLING | {"agents/a.yaml": f"system_prompt: {SAYS}\ntools: {tools}"}
    assert not role(tmp_path, files, "a").is_complete
    assert [each for each in findings(tmp_path, files) if each.severity == "error"] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("agents/ci.yml", "jobs:\n  a:\n    prompt: Fix it all\n    tools: [run_it]"),
        ("agents/compose.yml", "services:\n  a:\n    system_prompt: Be kind\n    tools: [run_it]"),
        ("agents/rows.yaml", "- name: a\n  prompt: Do it\n  tools: [run_it]\n  expected: done"),
        ("agents/rows.json", '[{"prompt": "Do it", "tools": ["run_it"]}]'),
        ("shelf.yaml", "name: shelf\ninstructions: Drill two holes.\ntools: [power_drill]"),
        ("agents.yaml", "a:\n  backstory: Old\n  prompt: Be kind\n  tools: [run_it]"),
        (".claude/agents/a.md", "---\ntools: run_it\n---\nBe kind."),
        ("agents/a.md", "---\ntools: Read, run_it\n---\nBe kind."),
        ("posts/a.md", "---\ntitle: Shelf\ntools: [power_drill]\n---\nDrill."),
    ],
)
def test_other_files_are_not_agents(tmp_path, path, text):
    assert [each for each in roles(tmp_path, {path: text}) if each.reader == "agent-file"] == []


def test_a_map_of_agents_with_definitions_model_and_peers(tmp_path):
    team = """
        agents:
          a: {model: {name: gpt-4.1}, prompt: Be kind, tools: [find_order, send_mail], handoffs: [b]}
          b: {prompt: Be brief, tools: []}
    """
    files = {"team.yaml": team, "tools.json": json.dumps([SCHEMA])}
    first, second = role(tmp_path, files, "a"), role(tmp_path, files, "b")
    assert (first.model, first.peers, prompt(first)) == ("gpt-4.1", {"b"}, "Be kind")
    assert [(offer.tool.builtin, offer.tool.schema is None) for offer in first.offers] == [(False, False), (True, True)]
    assert (tool_names(second), second.is_complete) == ([], True)


@pytest.mark.parametrize("text", ["prompt: gone.md\ntools: [find_order]", "prompt: Be kind\ntools: [find_order"])
def test_a_missing_prompt_or_a_broken_file_is_reported(tmp_path, text):
    assert [rule for rule, _ in flagged(tmp_path, {"agents/a.yaml": text})] == ["unreadable-file"]


@pytest.mark.parametrize(("parameter", "is_complete"), [("subagent_type", True), ("text", False)])
def test_subagents_bring_no_tools_if_a_listed_tool_is_the_way_to_them(tmp_path, parameter, is_complete):
    agent = f"""
        name: lead
        system_prompt: You lead the kitchen, and hand out its work.
        tools:
          - name: hand_out
            description: Give one job to a helper.
            parameters: {{type: object, properties: {{{parameter}: {{type: string}}}}}}
        subagents:
          cook: {{path: ./cook.yaml}}
    """
    assert role(tmp_path, {"agents/lead.yaml": agent}, "lead").is_complete == is_complete


@pytest.mark.parametrize(("folder", "count"), [("agents", 1), ("web/locales/en", 0)])
def test_the_labels_of_a_form_are_no_agent(tmp_path, folder, count):
    form = '{"name": "Name", "systemPrompt": "Write the system prompt here.", "tools": ["pick_tools"]}'
    assert len(roles(tmp_path, {f"{folder}/persona.json": form})) == count


@pytest.mark.parametrize(
    ("path", "count"), [("skills/shop/assistant.md", 0), ("skills/shop/agents/clerk.md", 1), ("shop/assistant.md", 1)]
)
def test_a_skill_that_lists_its_tools_is_no_agent(tmp_path, path, count):
    files = {path: "---\nname: clerk\ntools: [find_order]\n---\nHelp with orders.\n"}
    assert sum(each.reader == "agent-file" for each in roles(tmp_path, files)) == count


@pytest.mark.parametrize(
    ("path", "more", "is_error"),
    [
        ("skills/shop/skill.yaml", "", False),
        ("skills/shop/a.yaml", "model: m", True),
        ("skills/agents/a.yaml", "", True),
    ],
)
def test_a_skill_may_use_the_tools_of_the_agent_that_loads_it(tmp_path, path, more, is_error):
    files = BILLING | {path: f"system_prompt: {SAYS}\ntools: [find_order]\n{more}"}
    assert any(each.severity == "error" for each in findings(tmp_path, files)) == is_error
