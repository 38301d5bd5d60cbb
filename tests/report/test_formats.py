import json
from dataclasses import replace

import pytest
from click import unstyle

from support import write
from toolint.model import Finding, Gap, Offer, Prompt, Related, Role, Severity, Span, Text, Tool
from toolint.model.condition import env_is_set
from toolint.project.files import Files
from toolint.report import github, gitlab, sarif, show, step_summary, text
from toolint.report import json as as_json
from toolint.run.result import Report, RoleGap, Survey
from toolint.run.rules import rules_of_check
from toolint.syntax.documents import Unresolved

REMEDY = (
    'Add a `[[role]]` with `name = "planner"`, and either `complete = true` or `tools` with the files of the others.'
)
FILES = {"prompt.md": "Call `search`.\nThen `search` again.", "agent.py": "#\n" * 11 + "tools=[read]"}
GAP = Gap(Span("agent.py", 12), "they come from an MCP server")
ROLE = Role("planner", "test", Span("agent.py", 12), offers=(Offer(Tool("read", Span("agent.py"))),))
FINDING = Finding(
    "hidden-tool", Severity.ERROR, "`planner` lacks `search`.", "Add it.", Span("prompt.md", 1, 7, 1, 13), "search",
    ("planner",), "KEY is unset", related=(Related(Span("agent.py", 12, 7, 12, 13), "its tools are listed here"),),
)  # fmt: skip
REPEAT = replace(FINDING, span=Span("prompt.md", 2, 7, 2, 13))
WARNING = Finding("soft", Severity.WARNING, "Hm.", "Look.", Span("gone.md"), roles=("a", "b"))


def report_of(folder, *findings, files=FILES, role=ROLE):
    gaps = tuple(RoleGap(role.name, gap) for gap in role.gaps)
    return Report(Survey(Files(write(folder, files)), folder, (role,), gaps, (), 2), findings)


def test_text_puts_errors_first_groups_repeats_and_ends_with_what_was_checked(tmp_path):
    report = report_of(tmp_path, WARNING, FINDING, REPEAT, role=replace(ROLE, gaps=(GAP,)))
    assert unstyle(text.findings(report)).splitlines() == [
        "error[hidden-tool]: `planner` lacks `search`.",
        "  --> prompt.md:1:7",
        "   |",
        " 1 | Call `search`.",
        "   |       ^^^^^^",
        "note: its tools are listed here",
        "  --> agent.py:12:7",
        "   |",
        "12 | tools=[read]",
        "   |       ------",
        "   = also: prompt.md:2:7",
        "   = when: KEY is unset",
        "   = help: Add it.",
        "",
        "warning[soft]: Hm.",
        " --> gone.md:1:1",
        "  = roles: `a`, `b`",
        "  = help: Look.",
        "",
        "Could not be checked:",
        f"  - agent.py:12: tools of `planner`: they come from an MCP server. {REMEDY}",
        "  A missing tool can't be proved for 1 role whose tools are not all known.",
        "",
        "Checked 1 role and 1 tool in 2 files: 2 errors, 1 warning, 1 gap.",
    ]


def test_a_pass_is_one_line(tmp_path):
    assert unstyle(text.findings(report_of(tmp_path))) == "Checked 1 role and 1 tool in 2 files: no findings.\n"


def test_many_gaps_are_counted_with_those_in_the_tools_first(tmp_path):
    gaps = (*(Gap(Span("agent.py", line), "a hole", "prompt") for line in range(1, 12)), GAP)
    lines = unstyle(text.findings(report_of(tmp_path, role=replace(ROLE, gaps=gaps)))).splitlines()
    assert "MCP server" in lines[1]
    assert lines[5].startswith("  and 8 more")
    assert lines[-1].endswith("no findings, 12 gaps.")


def test_show_gives_conditions_parameters_and_gaps(tmp_path):
    schema = {"properties": {"query": {}, "limit": {"default": Unresolved("", None), "maximum": float("inf")}}}
    tool = Tool("search", Span("agent.py"), Text.plain("Finds."), {**schema, "required": ["query"]})
    role = replace(ROLE, prompts=(Prompt(Text.plain("Plan.\n\nAct.")),), gaps=(GAP,))
    survey = report_of(tmp_path, role=replace(role, offers=(Offer(tool, env_is_set("KEY")),))).survey
    output = unstyle(show.roles(survey, with_texts=True, width=200))
    assert "  prompt:\n    | Plan.\n    |\n    | Act.\n  visible tools (1 known):" in output
    assert "search(query, limit?) when KEY is set | Finds. gaps:" in " ".join(output.split())
    assert output.endswith(f"    - agent.py:12: tools (blind): they come from an MCP server. {REMEDY}\n")
    [shown] = json.loads(as_json.roles(survey))["roles"]
    assert (shown["complete"], shown["tools"][0]["when"]) == (False, "KEY is set")
    assert shown["tools"][0]["input_schema"]["properties"]["limit"] == {"default": None, "maximum": None}


def test_an_annotation_is_one_escaped_line(tmp_path):
    finding = replace(FINDING, message="100% wrong.", span=Span("a,b:c.md", 1, 7, 1, 13))
    assert github.findings(report_of(tmp_path, finding)).splitlines()[0] == (
        "::error file=a%2Cb%3Ac.md,line=1,endLine=1,col=7,endColumn=13,title=toolint (hidden-tool)::100%25 wrong."
        "%0Awhen: KEY is unset%0Ahelp: Add it.%0Aat: a,b:c.md:1:7%0Anote: its tools are listed here: agent.py:12:7"
    )


def test_annotations_put_errors_and_new_names_first_and_drop_columns_across_lines(tmp_path):
    other = replace(FINDING, tool="other", span=Span("prompt.md", 3, 9, 4, 2))
    lines = github.findings(report_of(tmp_path, WARNING, FINDING, REPEAT, other)).splitlines()
    assert [line.partition(",title")[0] for line in lines[:4]] == [
        "::error file=prompt.md,line=1,endLine=1,col=7,endColumn=13",
        "::error file=prompt.md,line=3,endLine=4",
        "::error file=prompt.md,line=2,endLine=2,col=7,endColumn=13",
        "::warning file=gone.md,line=1,endLine=1,col=1,endColumn=1",
    ]


def test_the_step_summary_puts_errors_first_and_lets_no_markup_through(tmp_path):
    finding = replace(FINDING, message="`<b>` </td>\n\n# a & b", span=Span("<i>.md", 3))
    output = step_summary.findings(report_of(tmp_path, WARNING, finding, role=replace(ROLE, gaps=(GAP,))))
    error, warning = [line for line in output.splitlines() if line.startswith("<tr><td>")]
    assert error.startswith(
        "<tr><td>error</td><td>hidden-tool</td><td><code>&lt;i&gt;.md:3</code></td>"
        r"<td><code>&lt;b&gt;</code> &lt;/td&gt;\n\n# a &amp; b<br>when: KEY is unset<br>"
    )
    assert warning.startswith("<tr><td>warning</td>")
    assert "<p>Could not be checked:<br>- agent.py:12" in output


def test_sarif_escapes_links_and_placeholders_and_notes_gaps(tmp_path):
    finding = replace(FINDING, message="[a](1) {0}", span=Span("prompt.md", 2))
    report = report_of(tmp_path, finding, role=replace(ROLE, gaps=(GAP,)))
    [run] = json.loads(sarif.findings(report, rules_of_check()))["runs"]
    [result] = run["results"]
    assert result["message"]["text"].startswith("\\[a\\](1) {{0}}\n")
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 2, "startColumn": 1}
    [note] = run["invocations"][0]["toolExecutionNotifications"]
    assert GAP.reason in note["message"]["text"]


@pytest.mark.parametrize(
    "render",
    [
        text.findings,
        github.findings,
        as_json.findings,
        gitlab.findings,
        step_summary.findings,
        lambda report: sarif.findings(report, rules_of_check()),
        lambda report: show.roles(report.survey, with_texts=True),
        lambda report: as_json.roles(report.survey),
    ],
)
def test_a_users_text_stays_text_and_keeps_its_secrets(tmp_path, render):
    secret = "Zz9" * 8
    odd = f"::stop-commands::x \x1b]0;title\x07 \u202e ##[group] sk-{secret}\n::notice::y"
    tool = Tool("read", Span("agent.py"), Text.plain(odd), {"properties": {"key": {"default": odd}}})
    role = replace(ROLE, prompts=(Prompt(Text.plain(odd)),), offers=(Offer(tool),), gaps=(GAP._replace(reason=odd),))
    finding = replace(FINDING, message=odd, help=odd, when=odd, related=(Related(Span("::a\n::b"), odd),))
    output = render(report_of(tmp_path, finding, files={"prompt.md": odd}, role=role))
    assert "stop-commands" in output
    assert [bad for bad in ("\x1b]", "\x07", "\u202e", "##[", secret) if bad in output] == []
    commands = [line for line in unstyle(output).splitlines() if line.lstrip().startswith("::")]
    assert len(commands) == (render is github.findings)
