import json

import pytest

import toolint
from scratch import Repo
from support import report, run, write
from toolint.project import memo_store
from toolint.project.limits import MAX_FILE_BYTES

TOOL = '''from agents import Agent, function_tool

@function_tool
def find_orders(email: str) -> str:
    """List the orders of a customer, newest first."""
    return email'''
AGENT = (
    '# café 🙂\nshop = Agent(name="shop", instructions="🙂 \\"Hi\\".\\nCall `find_order` first.", tools=[find_orders])'
)
SOUND = AGENT.replace("`find_order`", "`find_orders`")
COLUMN = AGENT.split("\n")[1].index("find_order") + 1
LANGCHAIN = """from langchain_core.messages import SystemMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI"""
TITLE = {"cell_type": "markdown", "source": ["# Shop\n", "Call the `ship_it` tool."]}


def cell(source, output="", **more):
    outputs = [{"output_type": "stream", "text": [output]}]
    return {"cell_type": "code", "outputs": outputs, "source": source.splitlines(keepends=True)} | more


def notebook(*cells, metadata=None, **saving):
    data = {"cells": [cell(each) if isinstance(each, str) else each for each in cells], "metadata": metadata or {}}
    return json.dumps(data | {"nbformat": 4}, **{"indent": 1, "ensure_ascii": False} | saving).encode()


def checked(folder, content, *options, **others):
    files = {"a.ipynb": content} | {f"{name}.py": text for name, text in others.items()}
    return json.loads(run(folder, "check", "--format", "json", *options, files=files).stdout)


def places(output):
    return [(each["severity"], each["tool"], each.get("cell"), each["line"]) for each in output["findings"]]


PLAIN = notebook(TITLE, TOOL, AGENT)
SAVED_FORMS = {
    "plain": PLAIN,
    "one line": notebook(TITLE, TOOL, AGENT, indent=None),
    "escaped": notebook(TITLE, TOOL, AGENT, ensure_ascii=True),
    "strings": notebook(TITLE, {"source": TOOL}, {"source": AGENT}),
    "windows": b"\xef\xbb\xbf" + notebook(TITLE, TOOL, AGENT.replace("\n", "\r\n")).replace(b"\n", b"\r\n"),
    "dialect": notebook(TITLE, TOOL, AGENT, metadata={"language_info": {"name": "coconut", "file_extension": ".py"}}),
    "decoys": notebook(TITLE, cell(TOOL, AGENT), cell(AGENT, AGENT, metadata={"source": [AGENT]})),
}


@pytest.mark.parametrize("content", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_finding_is_placed_by_cell_and_fixed_in_place(tmp_path, content):
    (found,) = checked(tmp_path, content)["findings"]
    assert [found[key] for key in ("cell", "line", "end_line", "column")] == [3, 2, 2, COLUMN]
    assert found["related"][0]["cell"] == 3
    text = run(tmp_path, "check").stdout
    assert f"--> a.ipynb:cell 3:2:{COLUMN}\n" in text
    assert "\n2 | shop = Agent(" in text

    assert "a.ipynb:cell 3:2: `find_order` -> `find_orders`" in run(tmp_path, "check", "--fix").stderr
    fixed = (tmp_path / "a.ipynb").read_bytes()
    assert len(fixed) == len(content) + 1
    assert "".join(json.loads(fixed)["cells"][2]["source"]).replace("\r", "") == SOUND


def test_a_name_that_json_spells_with_an_escape_is_not_fixed(tmp_path):
    content = PLAIN.replace(b"`find_order`", b"`find\\u005forder`")
    assert run(tmp_path, "check", "--fix", files={"a.ipynb": content}).exit_code == 1
    assert (tmp_path / "a.ipynb").read_bytes() == content


def test_the_diff_of_a_fix_applies(tmp_path):
    repo = Repo(tmp_path, {"a.ipynb": PLAIN})
    repo.write({"fix.diff": run(tmp_path, "check", "--diff").stdout.encode()})
    repo.git("apply", "fix.diff")
    assert (tmp_path / "a.ipynb").read_bytes() == notebook(TITLE, TOOL, SOUND)


def test_code_hosts_get_the_line_of_the_json_also_after_outputs_change(tmp_path):
    for outputs in ([], [{"text": ["a"] * 9}]):
        content = notebook(TITLE, cell(TOOL, outputs=outputs), AGENT)
        write(tmp_path, {"a.ipynb": content})
        line, text = next(each for each in enumerate(content.decode().split("\n"), 1) if "`find_order`" in each[1])
        github, sarif, gitlab = (
            run(tmp_path, "check", "--format", each).stdout for each in ("github", "sarif", "gitlab")
        )
        assert f"file=a.ipynb,line={line},endLine={line},col={text.index('find_order') + 1}," in github
        region = json.loads(sarif)["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]
        assert (region["startLine"], text[region["startColumn"] - 1 : region["endColumn"] - 1]) == (line, "find_order")
        assert json.loads(gitlab)[0]["location"]["lines"]["begin"] == line
        assert all(f"cell 3:2:{COLUMN}" in each for each in (github, sarif, gitlab))


def test_the_step_summary_gives_the_cell(tmp_path):
    summary = tmp_path / "summary.txt"
    env = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(summary)}
    run(tmp_path, "check", "--format", "github", files={"a.ipynb": PLAIN}, env=env)
    assert "a.ipynb:cell 3:2</code>" in summary.read_text()


def test_the_api_gives_the_cell(tmp_path):
    (found,) = toolint.check(write(tmp_path, {"a.ipynb": PLAIN})).findings
    assert (found.cell, found.line) == (3, 2)


@pytest.mark.parametrize(
    "before",
    [
        "%pip install a",
        "!echo it's \\\n  long",
        "files = !ls",
        "a, b = %sx ls",
        "Agent?",
        "??Agent",
        "pip install -q a",
        "if a:\n    !ls",
        "%%time",
        "%%capture out",
        "await start()",
        "a = (1\n% 2\n!= 3)",
        "#\x01",
    ],
)
def test_ipython_syntax_is_stepped_over(tmp_path, before):
    output = checked(tmp_path, notebook(TOOL, f"{before}\n{AGENT}"))
    assert places(output) == [("error", "find_order", 2, before.count("\n") + 3)]
    assert not output["gaps"]


@pytest.mark.parametrize("start", [" ", "\n if a:\n     b = 1\n ", " b = 1\n"])
def test_the_indent_of_a_cell_is_stripped(tmp_path, start):
    (found,) = checked(tmp_path, notebook(TOOL, start + AGENT.split("\n")[1]))["findings"]
    assert found["column"] == COLUMN + start.endswith(" ")


def test_a_timed_statement_runs_and_keeps_its_columns(tmp_path):
    (found,) = checked(tmp_path, notebook(TOOL, AGENT.replace("shop =", "%time shop =")))["findings"]
    assert found["column"] == COLUMN + len("%time ")


def test_what_looks_like_a_magic_in_a_string_is_text(tmp_path):
    agent = '!ls\nAgent(name="a", tools=[find_orders], instructions="""\n! Call `find_order` first.\n""")'
    assert places(checked(tmp_path, notebook(TOOL, agent))) == [("error", "find_order", 2, 3)]


def test_a_cell_for_another_program_is_left_out_and_named_if_it_holds_an_agent(tmp_path):
    output = checked(tmp_path, notebook(TOOL, SOUND, "%%bash\nls -l (", f"%%writefile b.py\n{TOOL}\n{AGENT}"))
    assert not output["findings"]
    assert [(each["cell"], "%%writefile" in each["reason"]) for each in output["gaps"]] == [(4, True)]


@pytest.mark.parametrize("broken", ["x = 1\nprint(", 'x = 1\ny = """', "x = 1\n  y = 2"])
def test_a_broken_cell_is_named_and_the_others_are_checked(tmp_path, broken):
    output = checked(tmp_path, notebook(TOOL, broken, AGENT))
    assert places(output) == [("error", "find_order", 3, 2)]
    assert [(each["cell"], each["line"], "not valid" in each["reason"]) for each in output["gaps"]] == [(2, 2, True)]


@pytest.mark.parametrize("broken", ["kit = [find_orders, <yours>]", "kit.append(<yours>)", "add_tool(kit, <yours>)"])
def test_a_broken_cell_that_may_add_a_tool_leaves_no_error(tmp_path, broken):
    agent = 'Agent(name="a", instructions="Call the `ship_it` tool.", tools=kit)'
    output = checked(tmp_path, notebook(TOOL, "kit = [find_orders]", broken, agent))
    assert output["checked"]["roles"]
    assert "error" not in [each["severity"] for each in output["findings"]]


def graph(prompt, tool):
    return [
        f'@tool\ndef {tool}(a: str):\n    """Looks in the ledger."""\nmodel = ChatOpenAI().bind_tools([{tool}])',
        f'def node(state):\n    return model.invoke([SystemMessage("Call the `{prompt}` tool."), *state])',
        "builder.add_node(node)",
    ]


@pytest.mark.parametrize(("first", "expected"), [("find_order", []), ("ship_it", [("error", "ship_it", 3, 2)])])
def test_a_function_sees_the_names_as_they_were_when_it_was_taken_up(tmp_path, first, expected):
    content = notebook(LANGCHAIN, *graph(first, "find_order"), *graph("ship_it", "ship_it"))
    assert places(checked(tmp_path, content)) == expected


def test_tools_may_be_bound_after_the_graph_is_built(tmp_path):
    tool, *rest = graph("find_order", "find_order")
    output = checked(
        tmp_path, notebook(LANGCHAIN, tool.split(".bind")[0], *rest, "model = model.bind_tools([find_order])")
    )
    assert (output["checked"]["tools"], output["findings"]) == (1, [])


def test_a_main_block_runs_in_its_turn(tmp_path):
    main = 'if __name__ == "__main__":\n    Agent(name="a", instructions="Call the `find_orders` tool.", tools=kit)'
    output = checked(tmp_path, notebook(TOOL, "kit = [find_orders]", main, "kit = []"))
    assert (output["checked"]["tools"], output["findings"]) == (1, [])


def test_it_imports_modules_but_is_not_imported(tmp_path):
    output = checked(tmp_path, notebook("from agents import Agent\nfrom kit import find_orders", AGENT), kit=TOOL)
    assert places(output) == [("error", "find_order", 2, 2)]
    importer = f"from agents import Agent\nfrom a import find_orders\n{AGENT}"
    output = checked(tmp_path, notebook(TOOL), kit=importer)
    assert "error" not in [each["severity"] for each in output["findings"]]


@pytest.mark.parametrize(("home", "expected"), [("a.ipynb", ["hidden-tool"]), ("b.ipynb", [])])
def test_the_tools_of_another_notebook_make_no_word_a_name(tmp_path, home, expected):
    files = {"a.ipynb": [TOOL, 'Agent(name="a", instructions="Research with the search tool.", tools=[find_orders])']}
    files.setdefault(home, []).append(TOOL.replace("find_orders", "search"))
    found = report(tmp_path, {name: notebook(*cells) for name, cells in files.items()}).findings
    assert [each.rule for each in found] == expected


def test_code_that_opens_a_notebook_does_not_get_its_script(tmp_path):
    reader = (
        f'{TOOL}\nimport json\nAgent(name="a", instructions=json.load(open("a.ipynb"))["x"] + open("a.ipynb").read())'
    )
    assert not checked(tmp_path, notebook("# Call the `ship_it` tool."), reader=reader)["findings"]


def test_ignore_comments_hold_and_unused_ones_are_placed(tmp_path):
    ignore = "# toolint: ignore[unknown-tool]"
    output = checked(tmp_path, notebook(TOOL, f"!echo it's (\n{AGENT}  {ignore}", f"x = 1  {ignore}"))
    assert (output["set_aside"], places(output)) == (1, [("warning", None, 3, 1)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (PLAIN[:-9], "not valid JSON"),
        (PLAIN.replace(b"\n", b"\n<<<<<<< HEAD\n", 1), "merge conflict"),
        (PLAIN.replace("é".encode(), b"\xe9"), "UTF-8"),
        (PLAIN.replace(b'"cells"', b'"worksheets"'), "older than 4"),
        (PLAIN.replace(b'"cells"', b'"cell"'), "no list of `cells`"),
        (notebook(TOOL, 7), "cell 2 is not an object"),
        (notebook(TOOL, {"source": [7]}), "`source` of cell 2"),
        (b"[" * 200_000 + PLAIN, "nests too deeply"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("paths", [(), ("good.py", "a.ipynb")])
def test_a_broken_notebook_is_an_error_that_names_the_cause(tmp_path, content, cause, paths):
    (found,) = checked(tmp_path, content, *paths, good=f"{TOOL}\n{SOUND}")["findings"]
    assert (found["rule"], found["file"], cause in found["message"]) == ("unreadable-file", "a.ipynb", True)


@pytest.mark.parametrize("paths", [(), ("good.py", "a.ipynb")])
def test_another_kernel_is_a_gap(tmp_path, paths):
    content = notebook(TOOL, AGENT, metadata={"kernelspec": {"language": "R"}})
    output = checked(tmp_path, content, *paths, good=f"{TOOL}\n{SOUND}")
    assert (output["findings"], ["notebook in R" in each["reason"] for each in output["gaps"]]) == ([], [True])


def test_checkpoints_and_notebooks_without_agents_pass_in_silence(tmp_path):
    files = {".ipynb_checkpoints/a-checkpoint.ipynb": PLAIN, "b.ipynb": b"", "c.ipynb": notebook("print(")}
    found = report(tmp_path, files | {"good.py": f"{TOOL}\n{SOUND}"})
    assert not (found.findings or found.survey.gaps)


def test_outputs_count_for_no_limit_but_the_notebooks_own(tmp_path, monkeypatch):
    content = notebook(cell(TOOL, "x" * MAX_FILE_BYTES), AGENT)
    assert places(checked(tmp_path, content)) == [("error", "find_order", 2, 2)]
    monkeypatch.setattr(memo_store, "MAX_NOTEBOOK_BYTES", 2**20)
    assert "larger than 1 MiB" in checked(tmp_path, content, good=f"{TOOL}\n{SOUND}")["gaps"][0]["reason"]


def test_the_cache_follows_each_edit(tmp_path):
    versions = [PLAIN, notebook(TITLE, TITLE, TOOL, AGENT), notebook(TOOL, SOUND), PLAIN[:-9], PLAIN]
    for content in versions:
        assert checked(tmp_path, content) == checked(tmp_path, content) == checked(tmp_path, content, "--no-cache")


def test_old_findings_stay_old_when_cells_and_outputs_come(tmp_path):
    Repo(tmp_path, {"a.ipynb": PLAIN}).commit()
    run(tmp_path, "check", "--write-baseline", "known.json")
    new = 'Agent(name="b", instructions="Call the `ship_it` tool.")'
    content = notebook(TITLE, TITLE, cell(TOOL, "ran"), new, AGENT)
    for option in ("--since=HEAD", "--baseline=known.json"):
        assert places(checked(tmp_path, content, option)) == [("error", "ship_it", 4, 1)]


def test_a_renamed_tool_is_found_in_any_wording_though_an_output_still_spells_it(tmp_path):
    agent = 'Agent(name="a", instructions="Mind that find_orders is slow.", tools=[find_orders, *more()])'
    Repo(tmp_path, {"a.ipynb": notebook(TOOL, agent)}).commit()
    renamed = cell(TOOL.replace("find_orders", "list_sales"), "def find_orders find_orders")
    output = checked(tmp_path, notebook(renamed, agent.replace("[find_orders", "[list_sales")))
    assert places(output) == [("error", "find_orders", 2, 1)]
