import json
import random
from textwrap import dedent, indent

import pytest

from stores import context_of, files_of
from support import findings, flagged, prompt, report, role, roles, spelling, tool_names
from toolint.model import Exposure, RoleKind
from toolint.readers.pipeline import read_scope

FILES = "toolsets: [{type: filesystem%s}]"


def agent(says="Help the tenant.", keys="", top=""):
    head = f"agents:\n  root:\n    model: openai/gpt-4.1\n    instruction: {json.dumps(says)}\n"
    return {"team.yaml": head + indent(dedent(keys), "    ") + "\n" + dedent(top)}


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (FILES % "", []),
        (FILES % ", tools: []", []),
        (FILES % ", tools: [read_file]", [("hidden-tool", "write_file")]),
        (FILES % ", readonly: true", [("hidden-tool", "write_file")]),
        (FILES % "" + "\nreadonly: true", [("hidden-tool", "write_file")]),
        (FILES % ", defer: true", [("deferred-tool", "write_file")]),
        (FILES % ", defer: [edit_file]", []),
        (FILES % "" + "\ncode_mode_tools: true", []),
        ("", [("hidden-tool", "write_file")]),
    ],
)
def test_filters_decide_what_an_agent_has(tmp_path, keys, expected):
    assert flagged(tmp_path, agent("Call `write_file` to save the lease.", keys)) == expected


@pytest.mark.parametrize(
    "keys",
    [
        "toolsets: [{type: mcp, command: leases}]",
        "toolsets: [{type: openapi, url: 'https://example.com/api.json'}]",
        "toolsets: [{type: mcp_catalog}]",
        "toolsets: [{type: calculator}]",
        "toolsets: [{type: rag, ref: nowhere}]",
        "use_toolsets: [nowhere]",
        "harness: {type: codex}",
        FILES % ", tools: [archive_folder]",
    ],
)
def test_unknown_tools_are_a_gap(tmp_path, keys):
    files = agent("Call `renew_lease` first.", keys)
    assert not role(tmp_path, files).is_complete
    assert flagged(tmp_path, files) == []


def test_a_misspelt_filter_entry_is_found_in_a_file_saved_on_windows(tmp_path):
    text = agent(keys=FILES % ", tools: [read_fille]")["team.yaml"]
    [found] = findings(tmp_path, {"team.yml": b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()})
    assert (found.rule, found.suggestion) == ("unknown-tool", "read_file")
    assert spelling(tmp_path, found.span) == "read_fille"


def test_an_agent_gets_nothing_from_its_parent(tmp_path):
    keys = "sub_agents: [fix_boiler]\nhandoffs: [fix_boiler]\ntoolsets: [{type: think}]"
    files = agent("Call `transfer_task` for `fix_boiler`.", keys)
    files["team.yaml"] += "  fix_boiler: {model: auto, instruction: Mend it.}"
    assert tool_names(role(tmp_path, files, "root")) == ["think", "transfer_task", "handoff"]
    assert tool_names(role(tmp_path, files, "fix_boiler")) == []
    assert flagged(tmp_path, files) == []


def test_deferral_brings_the_search(tmp_path):
    found = role(tmp_path, agent(keys="toolsets: [{type: shell, defer: true}]"))
    assert [(each.tool.name, each.exposure) for each in found.offers] == [
        ("shell", Exposure.DEFERRED),
        ("search_tool", Exposure.VISIBLE),
        ("add_tool", Exposure.VISIBLE),
    ]
    assert found.search.matcher == "fuzzy"


def test_the_name_of_an_mcp_toolset_is_a_prefix_but_its_key_is_not(tmp_path):
    keys = "toolsets: [{type: mcp, ref: plain}, {type: mcp, ref: named}]"
    top = "mcps: {plain: {command: a}, named: {command: b, name: rent}, spare: {command: c}}"
    files = agent(keys=keys, top=top)
    root, *_ = read_scope(context_of(files_of(tmp_path, {name: dedent(text) for name, text in files.items()}))).roles
    assert [each.rename("pay") for each in root.connections] == ["pay", "rent_pay"]
    assert role(tmp_path, files, "spare").kind is RoleKind.SERVER


def test_an_mcp_filter_bounds_the_tools_and_sees_prefixed_names(tmp_path):
    keys = "toolsets: [{type: mcp, command: a, name: rent, tools: [rent_list_dues, pay_dues]}]"
    found = findings(tmp_path, agent("Call `rent_list_dues`, then call `rent_pay_dues`.", keys))
    assert [(each.rule, each.tool, each.suggestion) for each in found] == [
        ("hidden-tool", "rent_pay_dues", None),
        ("unknown-tool", "pay_dues", "rent_pay_dues"),
    ]


@pytest.mark.parametrize(
    ("keys", "tool", "name"),
    [
        ("rag: [leases]", "{}", "leases"),
        ("rag: [leases]", "{name: find_lease}", "find_lease"),
        ("toolsets: [{type: rag, ref: leases}]", "{}", "leases"),
        ("toolsets: [{type: rag, ref: leases, name: papers}]", "{}", "papers"),
        ("toolsets: [{type: rag, ref: leases, name: papers}]", "{name: find_lease}", "find_lease"),
        ("toolsets: [{type: rag, rag_config: {docs: [a]}}]", "{}", "rag"),
    ],
)
def test_rag_tools(tmp_path, keys, tool, name):
    assert tool_names(role(tmp_path, agent(keys=keys, top=f"rag: {{leases: {{tool: {tool}}}}}"))) == [name]


def test_script_and_api_tools_have_their_schemas(tmp_path):
    keys = """
        toolsets:
          - type: script
            shell: {list_flats: {cmd: ls, description: List the flats of one street., args: {street: {}}}}
          - type: api
            api_config:
              name: get_rent
              instruction: Fetch the monthly rent of one flat.
              headers: {Authorization: "Bearer ${env.RENT_KEY}"}
    """
    found = flagged(tmp_path, agent('Call `list_flats(road="Elm")`.', keys))
    assert found == [("unknown-argument", "list_flats"), ("unusable-tool", "get_rent")]


def test_expressions_are_holes_but_a_command_may_call_a_tool(tmp_path):
    keys = """commands: {due: "Sum up ${shell({cmd: 'ls'})} for ${args[0]}"}"""
    files = agent("Greet ${env.WHO || 'call `wave_hand`'} in {town}.", keys)
    assert prompt(role(tmp_path, files)).startswith("Greet {env.WHO} in {town}.")
    assert flagged(tmp_path, files) == [("hidden-tool", "shell")]


def test_instruction_files(tmp_path):
    files = {
        "bot/team.yaml": "agents: {root: {model: auto, instruction_file: [rules.md, gone.md]}}",
        "bot/rules.md": "Be brief.\nCall `edit_file` to fix slips.",
    }
    found = [(each.rule, each.span.file, each.span.line) for each in findings(tmp_path, files)]
    assert found == [("hidden-tool", "bot/rules.md", 2), ("unreadable-file", "bot/team.yaml", 1)]


def test_a_toolset_with_an_instruction_is_no_agent(tmp_path):
    keys = FILES % ", tools: [read_file], instruction: '{ORIGINAL_INSTRUCTIONS} Then call `edit_file`.'"
    assert len(roles(tmp_path, agent(keys=keys))) == 1
    assert flagged(tmp_path, agent(keys=keys)) == [("hidden-tool", "edit_file")]


@pytest.mark.parametrize(("size", "expected"), [(512, [("context-overflow", None)]), (32768, [])])
def test_context_size(tmp_path, size, expected):
    text = f"""
        agents: {{root: {{model: small, instruction: Help., toolsets: [{{type: filesystem}}]}}}}
        models: {{small: {{provider: dmr, model: ai/qwen3, max_tokens: 400, provider_opts: {{context_size: {size}}}}}}}
    """
    assert flagged(tmp_path, {"team.yaml": text}) == expected


def test_other_files_are_left_alone(tmp_path):
    files = {
        "crew.yaml": "agents: {a: {role: Clerk, instruction: Help., model: m}}",
        "app.yaml": "port: 1\nagents: {a: {instruction: Help., model: m}}",
        "chart.yaml": "agents:\n{{- if .Values.on }}\n  a:\n    toolsets:\n      - type: shell",
    }
    found = report(tmp_path, files)
    assert not found.findings
    assert all(each.reader != "docker-agent" for each in found.survey.roles)


def test_broken_yaml_is_reported(tmp_path):
    files = {"team.yaml": "agents:\n  root:\n    instruction: a: b\n    toolsets:\n      - type: shell"}
    assert flagged(tmp_path, files) == [("unreadable-file", None)]


def test_values_of_the_wrong_type_never_crash(tmp_path):
    chance = random.Random(7)
    odd = [None, True, 3, "", "x", "${", [], ["x", 1, None], [{"x": []}], {"x": None}, {"name": "x", "args": {"x": 1}}]

    def some(keys):
        return {key: chance.choice(odd) for key in chance.sample(keys.split(), 4)}

    files = {}
    for number in range(60):
        kind = chance.choice(["mcp", "script", "api", "rag", "todo", "open_url"])
        toolset = some("tools defer name ref shell api_config rag_config instruction env command remote working_dir")
        root = some("model instruction sub_agents commands skills use_skills use_toolsets rag structured_output")
        document = some("models providers mcps rag toolsets commands skills")
        document["agents"] = {"root": root | {"toolsets": [toolset | {"type": kind}]}}
        files[f"a{number}.yaml"] = json.dumps(document, indent=1)
    assert sum(each.name == "root" for each in report(tmp_path, files).survey.roles) == 60


def test_a_file_with_budgets_and_no_toolset_is_recognised(tmp_path):
    files = agent(keys="budgets: [tight]", top="budgets: {tight: {max_cost: 1}}")
    assert role(tmp_path, files).reader == "docker-agent"


def with_model(settings):
    return {"team.yaml": "agents: {root: {model: own, instruction: Help.}}\nmodels: {own: {" + settings + "}}"}


@pytest.mark.parametrize(("provider", "limit"), [("anthropic", None), ("google", 64000)])
def test_the_host_fits_the_output_limit_for_anthropic(tmp_path, provider, limit):
    assert role(tmp_path, with_model(f"provider: {provider}, model: m, max_tokens: 64000")).request.max_output == limit


def test_a_base_url_from_a_variable_is_unknown(tmp_path):
    request = role(tmp_path, with_model("provider: openai, model: gpt-5, base_url: '${GATEWAY}'")).request
    assert (request.api, request.base_url, request.base_url_is_unknown) == (None, None, True)
