"""Which reader gets a file that several could read, and what a crash in one of them costs."""

import ast
import json
from dataclasses import fields
from pathlib import Path

import pytest

from stores import context_of
from support import request, roles, write
from toolint.model import Gap, Role, Scope, Span
from toolint.project.files import Files
from toolint.readers import pipeline
from toolint.readers.claims import Claim, Use

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
TOOLS = [{"name": "forecast", "description": "Gives the weather of a city.", "input_schema": SCHEMA}]
AGENT = "name: guide\nsystem_prompt: You are a guide.\ntools: [forecast, read_file]\n"
DOCKER = """
    agents:
      root:
        model: openai/gpt-4o
        instruction_file: prompts/root.md
        toolsets:
          - type: think
"""
SKILL = "---\nname: pack\n---\nPack the parcel.\n"
MARKDOWN_AGENT = "---\nname: scout\nmodel: small\ntools: [forecast]\n---\nYou are a scout.\n"
LOADS_TOOLS = """
    import json, anthropic
    tools = json.load(open("tools.json"))
    anthropic.Anthropic().messages.create(model="m", system="Be kind.", messages=[], tools=tools)
"""
EVERY_READER = {
    "chat.ts": 'import { generateText } from "ai";\ngenerateText({ model, system: "Be brief." });\n',
    "app.py": "from agents import Agent\nAgent(name='clerk', instructions='You file letters.')",
    ".claude/agents/scout.md": MARKDOWN_AGENT,
    "team.yaml": DOCKER,
    "prompts/root.md": "Think before you answer.",
    "home/config.yaml": "platform_toolsets:\n  cli: [terminal]\n",
    "saved.json": request("Be kind.", "find_orders"),
    "tools.json": json.dumps(TOOLS),
    "agents/guide.yaml": AGENT,
    "prompts/loose.md": "Call `forecast` first.",
    "skills/pack/SKILL.md": SKILL,
    ".gemini/agents/scout.md": MARKDOWN_AGENT,
    "trial.ipynb": '{"cells": [{"source": ["from agents import Agent; Agent(name=\\"trial\\")"]}]}',
}
READERS = [reader for each in pipeline.ROUNDS for reader in each.readers]


def read(folder, files):
    context = context_of(Files(write(folder, files)))
    return pipeline.read_scope(context), context


def owners(folder, files):
    return sorted((role.span.file, role.reader) for role in roles(folder, files))


def with_readers(monkeypatch, change):
    rounds = [each._replace(readers=tuple(change(each.readers))) for each in pipeline.ROUNDS]
    monkeypatch.setattr(pipeline, "ROUNDS", rounds)


def test_the_table_says_who_has_each_file_and_how(tmp_path):
    claims = read(tmp_path, EVERY_READER)[1].claims
    assert {path: {claim[:2] for claim in claims.of(path)} for path in EVERY_READER} == {
        "app.py": {("openai-agents", Use.ROLE)},
        "chat.ts": {("ai-sdk", Use.ROLE)},
        ".claude/agents/scout.md": {("claude-code", Use.ROLE)},
        "team.yaml": {("docker-agent", Use.ROLE), ("docker-agent", Use.HOST_FILE)},
        "prompts/root.md": {("docker-agent", Use.PROMPT)},
        "home/config.yaml": {("hermes", Use.ROLE), ("hermes", Use.HOST_FILE)},
        "saved.json": {("saved-request", Use.ROLE)},
        "tools.json": {("tool-list", Use.TOOL_LIST), ("agent-file", Use.TOOLS), ("skill", Use.TOOLS)},
        "agents/guide.yaml": {("agent-file", Use.ROLE)},
        "prompts/loose.md": set(),
        "skills/pack/SKILL.md": {("skill", Use.ROLE)},
        ".gemini/agents/scout.md": {("gemini-cli", Use.ROLE), ("markdown-agent", Use.HOST_FILE)},
        "trial.ipynb": {("openai-agents", Use.ROLE)},
    }


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"agents/scout.md": MARKDOWN_AGENT}, "agent-file"),
        ({".claude/agents/scout.md": MARKDOWN_AGENT}, "claude-code"),
        ({"agents/scout.agent.md": MARKDOWN_AGENT}, "copilot"),
        ({".gemini/agents/pack/SKILL.md": SKILL}, "skill"),
        ({"root_agent.yaml": DOCKER, "prompts/root.md": "Think."}, "docker-agent"),
        ({"root_agent.yaml": "name: a\nmodel: m\ninstruction: Be kind.\ntools: [{name: lost.tool}]"}, "google-adk"),
        ({"tools.json": json.dumps({"tools": TOOLS})}, "tool-list"),
        ({"guide.json": json.dumps({"system_prompt": "You are a guide.", "tools": TOOLS})}, "agent-file"),
        ({"app.py": LOADS_TOOLS, "tools.json": json.dumps(TOOLS)}, "anthropic"),
    ],
)
def test_a_file_has_one_owner(tmp_path, files, expected):
    assert owners(tmp_path, files) == [(next(iter(files)), expected)]


def test_a_replaced_role_takes_its_tools_and_its_claim_with_it(tmp_path):
    scope, context = read(tmp_path, {"guide.json": json.dumps({"system_prompt": "You are a guide.", "tools": TOOLS})})
    assert ([tool.name for tool in scope.tools], scope.tool_files) == (["forecast"], ())
    assert context.claims.of("guide.json") == {Claim("agent-file", Use.ROLE)}


def test_an_agent_file_takes_definitions_from_the_project_and_not_from_a_host(tmp_path):
    (guide,) = (role for role in roles(tmp_path, EVERY_READER) if role.name == "guide")
    assert {offer.tool.name: offer.tool.schema for offer in guide.offers} == {"forecast": SCHEMA, "read_file": None}


def test_the_config_may_give_another_hosts_file_to_a_role(tmp_path):
    config = '[[role]]\neach = ".gemini/agents/*.md"\n'
    found = owners(tmp_path, {".gemini/agents/scout.md": MARKDOWN_AGENT, "toolint.toml": config})
    assert found == [(".gemini/agents/scout.md", "declared")]


def test_a_new_reader_keeps_the_guessing_ones_off_its_files(tmp_path, monkeypatch):
    role = Role("guide", "new", Span("agents/guide.yaml"), reads=frozenset({"prompts/loose.md"}))
    new = pipeline.ScopeReader("new", "the new host", lambda *_: Scope("", (role,)))
    first, second = pipeline.ROUNDS
    monkeypatch.setattr(pipeline, "ROUNDS", (first._replace(readers=(new, *first.readers)), second))
    files = {path: EVERY_READER[path] for path in ("agents/guide.yaml", "prompts/loose.md", "tools.json")}
    assert owners(tmp_path, files) == [("agents/guide.yaml", "new"), ("tools.json", "tool-list")]


@pytest.mark.parametrize("broken", READERS, ids=lambda reader: reader.name)
def test_a_crash_in_a_reader_is_named_and_leaves_the_other_roles(tmp_path, monkeypatch, broken):
    whole, _ = read(tmp_path, EVERY_READER)
    crashing = broken._replace(read=lambda *_: 1 / 0)
    with_readers(monkeypatch, lambda readers: (crashing if each is broken else each for each in readers))
    scope, context = read(tmp_path, EVERY_READER)
    assert [failure.subject for failure in context.guard.failures] == [broken.subject]
    lost = {role.reader for role in whole.roles} - {role.reader for role in scope.roles}
    own = {
        "script": {"ai-sdk"},
        "python": {"openai-agents"},
        "saved-request": {"saved-request", "tool-list"},
        "markdown-agent": {"gemini-cli"},
    }
    assert lost == (own | {"left-out": set()}).get(broken.name, {broken.name})


def test_joining_scopes_keeps_every_field():
    gap = Gap(Span("a.py"), "it is unknown")
    filled = {each.name: type(each.default)([gap]) for each in fields(Scope) if each.name not in ("folder", "defines")}
    joined = Scope("app").joined(Scope("app", **filled))
    assert {name: getattr(joined, name) for name in filled} == filled


def test_nothing_decides_by_a_readers_name():
    """`Role.reader` is a label. Readers may pass it on and reports may print it, but no code may compare it."""
    root, found = Path(__file__).parents[2], []
    for path in (*root.glob("lint/**/*.py"), *root.glob("rules/**/*.py")):
        tree = ast.parse(path.read_bytes())
        may_read = path.relative_to(root).parts[:3] in {("lint", "toolint", "readers"), ("lint", "toolint", "report")}
        deciding = (node for node in ast.walk(tree) if isinstance(node, ast.Compare | ast.Match | ast.Subscript))
        for outer in deciding if may_read else [tree]:
            uses = (node for node in ast.walk(outer) if isinstance(node, ast.Attribute) and node.attr == "reader")
            found += [f"{path.name}:{node.lineno}" for node in uses]
    assert found == []
