import pytest

import support
from hand_roles import tool, unknown, written
from toolint.config.file import Config
from toolint.model import Gap, Hole, RoleKind, Severity, Span, Text

GAP = (Gap(Span("agent.py"), "its tools come from a server"),)


def test_reports_the_name_itself_with_a_suggestion():
    (problem,) = unknown("Call `find_order`.", ["find_orders"], tools_span=Span("agent.py", 9))
    assert (problem.tool, problem.suggestion, problem.severity) == ("find_order", "find_orders", None)
    assert (problem.place.start, problem.place.end) == (6, 16)
    assert [note.place for note in problem.related] == [Span("agent.py", 9)]


@pytest.mark.parametrize("field", ["description", "parameter_texts", "results"])
def test_reads_the_texts_of_offered_tools_but_not_of_builtin_ones(field):
    text = written("Use list_depots() first.")
    fields = {field: text if field == "description" else (text,)}
    assert [problem.tool for problem in unknown("", [tool("ship", **fields)])] == ["list_depots"]
    assert unknown("", [tool("ship", builtin=True, **fields)]) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"peers": frozenset({"list_depots"})},
        {"words": frozenset({"list_depots"})},
        {"config": Config(not_tools=frozenset({"list_depots"}))},
        {"elsewhere": [tool("manage", schema={"properties": {"action": {"enum": ["list_depots"]}}})]},
        {"elsewhere": [tool("manage", words=frozenset({"list_depots"}))]},
        {"gaps": GAP},
    ],
)
def test_a_name_with_another_meaning_or_no_proof_is_silent(fields):
    assert unknown("Call list_depots.", ["ship"])
    assert unknown("Call list_depots.", ["ship"], **fields) == []


def test_with_unknown_tools_a_plain_misnaming_is_a_warning():
    (problem,) = unknown("Call list_depots.", [tool("Depots", aliases=("list_depots",))], gaps=GAP)
    assert (problem.severity, problem.suggestion) == (Severity.WARNING, "Depots")


def test_a_name_that_the_next_word_completes_is_a_warning():
    assert [problem.severity for problem in unknown("Call the save_note tool.", ["save_note_tool"])] == ["warning"]
    assert [problem.severity for problem in unknown("Call the save_note tool.", ["save_note_agent"])] == [None]


def test_holes_and_a_frameworks_own_text_are_silent():
    assert unknown(written("Call list_depots") + Text.unknown(Hole("suffix")), ["ship"]) == []
    assert unknown(Text.plain("Call list_depots."), ["ship"]) == []


def test_an_interpolated_name_is_reported_at_the_interpolation():
    name = Text([written("list_depots").pieces[0]._replace(via=Span("agent.py", 4))])
    (problem,) = unknown(written("Call ") + name, ["ship"])
    assert problem.place == Span("agent.py", 4)
    assert problem.related[0].place.origin.value == "list_depots"


def test_a_list_of_names_must_name_tools():
    names = tuple(map(written, ["ship", "refund", "list_depot"]))
    (problem,) = unknown("", ["ship"], ["refund", "list_depots"], tool_names=names)
    assert (problem.tool, problem.suggestion) == ("list_depot", "list_depots")


def test_a_short_name_needs_its_map():
    prompt, tools = "Call `list_depots`.", ["mcp__post__list_depots"]
    assert [problem.suggestion for problem in unknown(prompt, tools)] == tools
    assert unknown(f"{prompt}\n- `list_depots` means `mcp__post__list_depots`", tools) == []


def test_code_samples_count_when_tools_are_called_in_them():
    sample = "<code>\nfrom math import sqrt\nrows = depots(city='Oslo')\nprint(sqrt(len(rows)))\n</code>"
    assert unknown(sample, ["ship"]) == []
    assert [problem.tool for problem in unknown(sample, ["ship"], calls_as_code=True)] == ["depots"]
    mixed = "```\nlist_depot()\nship(1)\n```"
    assert [problem.tool for problem in unknown(mixed, ["ship", "list_depots"])] == ["list_depot"]


def test_a_server_may_name_other_servers_tools():
    def severities(text):
        return [problem.severity for problem in unknown(text, ["list_depots"], kind=RoleKind.SERVER)]

    assert severities("Call close_depot first.") == [None]
    assert severities("Call read_file first.") == [Severity.WARNING]
    assert severities("Call read_file from the filesystem server first.") == []
    assert severities("Use addToDepot() on the construct.") == []


@pytest.mark.parametrize("text", ["Tool 'price_option' not found", "Unknown tool: `price_option`"])
def test_saying_that_a_tool_is_missing_does_not_ask_for_it(tmp_path, text):
    assert support.flagged(tmp_path, {"role.json": support.request(text, "price_options")}) == []


@pytest.mark.parametrize(("name", "severity"), [("PageReader", "warning"), ("page_reader", "error")])
def test_capitals_that_only_mark_the_words_of_a_name_are_a_warning(tmp_path, name, severity):
    app = f"""
        from agents import Agent, function_tool
        @function_tool
        def pagereader(url: str):
            "Fetches the text of one web page."
        Agent(name="scout", instructions="Call the `{name}` tool first.", tools=[pagereader])
    """
    [found] = support.findings(tmp_path, {"app.py": app}, select=["unknown-tool"])
    assert (found.severity.value, found.suggestion) == (severity, "pagereader")


@pytest.mark.parametrize(
    ("text", "severity"),
    [("WebSearch tool allows you to search the web.", Severity.WARNING), ("Searches. Call the WebSearch tool.", None)],
)
def test_a_tool_that_introduces_itself_under_another_name_only_warns(text, severity):
    (problem,) = unknown("Be brief.", [tool("SearchWeb", description=written(text))])
    assert (problem.tool, problem.severity) == ("WebSearch", severity)


@pytest.mark.parametrize(
    ("entries", "reported"),
    [
        ("''.join(f'- {name}: Gives a list.\\n' for name in NAMES)", 0),
        (repr("- list_teas: Gives a list.\n- list_pots: Gives a list.\n- list_cups: Gives a list.\n"), 3),
    ],
)
def test_a_role_without_tools_may_be_shown_a_generated_list_to_pick_from(tmp_path, entries, reported):
    app = f"""
        from openai import OpenAI
        NAMES = ["list_teas", "list_pots", "list_cups"]
        told = "Available tools:\\n" + {entries}
        OpenAI().chat.completions.create(model="gpt-4.1", messages=[{{"role": "system", "content": told}}])
    """
    assert len(support.findings(tmp_path, {"app.py": app})) == reported


def test_an_arrow_that_routes_a_job_to_a_name_is_an_order():
    told = "- for wind → get_wind\n- for fog → get_fog\n- for tides → get_tide_tables"
    (problem,) = unknown(told, [tool("get_wind"), tool("get_fog")])
    assert (problem.tool, problem.severity) == ("get_tide_tables", None)
