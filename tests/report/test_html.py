import json
import random
import re
from base64 import b64encode
from hashlib import sha256
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import TreeBuilder

import pytest

from scratch import Repo
from support import request, run
from toolint.report.html.role_list import with_marks
from toolint.report.parts.wrapping import Mark

EXAMPLES = Path(__file__).parents[2] / "examples"
SHOP = """
import os
from agents import Agent, function_tool
import crm

@function_tool
def find_orders(customer: str) -> str:
    "Find a customer's orders."

@function_tool
def read_news() -> str:
    "Read the news."

@function_tool
def issue_refund(order: str) -> str:
    "Pay an order back."

tools = [find_orders, read_news] if os.getenv("NEWS_KEY") else [find_orders]
Agent(name="shop", instructions="Call `find_orders`, 然后 `read_news`. Call `issue_refund`.", tools=tools)
Agent(name="till", instructions="Never call `read_news`.", tools=[issue_refund])
Agent(name="desk", instructions="Call `find_orders`.", tools=crm.tools())
"""


class Parser(HTMLParser):
    """Also insists that every element is closed."""

    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()
        self.handle_data = self.builder.data

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, dict(attrs))
        if tag in ("meta", "input"):
            self.builder.end(tag)

    def handle_endtag(self, tag):
        assert self.builder.end(tag).tag == tag


def parsed(source):
    """Also insists that every link leads to one element of the page."""
    parser = Parser()
    parser.feed(source)
    page = parser.builder.close()
    ids = [each.get("id") for each in page.findall(".//*[@id]")]
    assert len(ids) == len(set(ids))
    assert {link.get("href") for link in page.iter("a")} <= {f"#{each}" for each in ids}
    return page


def source_of(folder, files, *arguments):
    result = run(folder, "show", "--format", "html", *arguments, files=files)
    assert result.exit_code == 0, result.output
    return result.stdout


def words(element):
    return "".join(element.itertext())


def matrix(page):
    table = next(page.iter("table"))
    roles = [words(heading) for heading in table.findall("thead/tr/th")]
    return {
        (role, words(row[0])): words(cell)
        for row in table.findall("tbody/tr")
        for role, cell in zip(roles, row[1:], strict=True)
        if words(cell)
    }


def marks(page):
    return [(words(mark), mark.get("class")) for mark in page.findall(".//pre//mark")]


def target(page, link):
    return page.find(f".//*[@id='{link.get('href')[1:]}']")


def links(element):
    return {words(link): link for link in element.iter("a")}


def entries(page, kind):
    return {fold.get("data-name"): fold for fold in page.findall(f".//details[@class='{kind}']")}


def tables(page):
    """The headings of each table's columns and rows. A folded row goes by its count."""
    return [
        (
            [words(heading) for heading in table.findall("thead/tr/th")],
            [
                words(row.find("a") if row.find("a") is not None else row.find(".//span"))
                for row in table.findall("tbody/tr/th")
            ],
        )
        for table in page.findall(".//section[@id='matrix']//table")
    ]


def team(roles, prompts=None):
    """A saved request for each role, with the tools that are named."""
    return {f"{name}.json": request((prompts or {}).get(name, "Help."), *tools) for name, tools in roles.items()}


def numbered(stem, count):
    return [f"{stem}_{number}" for number in range(count)]


def test_the_installed_command_writes_the_page(tmp_path):
    result = Repo(tmp_path, {"shop.py": SHOP}).toolint("show", "--format", "html", env={"PYTHONIOENCODING": "cp1252"})
    assert (result.returncode, result.stderr) == (0, "")
    page = parsed(result.stdout)
    assert matrix(page) == {
        ("shop", "issue_refund"): "✕",
        ("shop", "find_orders"): "●",
        ("shop", "read_news"): "●if",
        ("till", "issue_refund"): "●",
        ("desk", "find_orders"): "?",
    }
    assert words(page.find(".//tbody/tr/th")) == "issue_refund"
    assert "when NEWS_KEY is set" in page.find(".//td[@class='visible conditional']").get("title")
    assert marks(page)[:3] == [("find_orders", "has"), ("read_news", "gated"), ("issue_refund", "lacks")]
    assert words(page.find(".//pre")) == "Call `find_orders`, 然后 `read_news`. Call `issue_refund`."
    assert len(page.findall(".//svg")) == 3
    assert "shop.py:20: tools of desk" in words(page.find(".//section[@id='gaps']"))


def test_the_page_needs_nothing_else_and_its_policy_allows_only_its_own_style_and_script(tmp_path):
    page = parsed(source_of(tmp_path, {"shop.py": SHOP}))
    [style], [script] = page.iter("style"), page.iter("script")
    style_hash, script_hash = (b64encode(sha256(each.text.encode()).digest()).decode() for each in (style, script))
    assert page.find("head/meta[@http-equiv='Content-Security-Policy']").get("content") == (
        f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}';"
        " base-uri 'none'; form-action 'none'"
    )
    assert not re.search(r"url\(|@import", style.text)
    assert not re.search(r"HTML|eval|document\.write", script.text)
    assert not [each for each in page.iter() if each.tag == "link" or {"src", "style"} & {*each.attrib}]


def test_only_the_finder_waits_for_the_script(tmp_path):
    page = parsed(source_of(tmp_path, {"shop.py": SHOP}))
    assert [each.get("id") for each in page.iter() if "hidden" in each.attrib] == ["finder", "matches"]
    assert [*entries(page, "role")] == ["shop", "till", "desk"]
    assert [*entries(page, "tool")] == ["find_orders", "issue_refund", "read_news"]
    # A browser unfolds what is around a link's target, and the script looks for the id in the same place.
    assert all(fold[-1].get("id") for fold in page.findall(".//details[@data-name]"))


@pytest.mark.parametrize("name", ["inventory-server", "planner", "travel-team", "typescript-harness"])
def test_the_page_opens_with_the_findings_of_check(name):
    example = EXAMPLES / name / "broken"
    expected = json.loads(run(example, "check", "--format", "json").stdout)["findings"]
    section = parsed(source_of(example, None)).find("body/main")[0]
    shown = [(rule, each) for rule in section.findall("details") for each in rule.iter("article")]
    assert len(shown) == len(expected) > 0
    for finding in expected:
        parts = [finding["message"], finding["help"], finding["when"] or "", "{file}:{line}:{column}".format(**finding)]
        assert any(
            (rule.get("data-name"), each.get("class")) == (finding["rule"], f"finding {finding['severity']}")
            and all(part.replace("`", "") in words(each).replace("`", "") for part in parts)
            for rule, each in shown
        )


def test_a_finding_links_to_its_role_its_tool_and_its_very_word(tmp_path):
    prompt = "然后 call `issue_refund`. If that fails, call `issue_refund` again."
    page = parsed(source_of(tmp_path, {"shop.py": SHOP.replace("Call `issue_refund`.", prompt)}))
    found = [each for each in page.iter("article") if "names issue_refund" in words(each)]
    in_prompt = [link for link in entries(page, "role")["shop"].findall(".//pre/a") if words(link) == "issue_refund"]
    assert len(found) == 2
    for finding, word in zip(found, in_prompt, strict=True):
        assert words(finding.find("samp/u")) == "issue_refund"
        assert target(page, links(finding)["shop"]) is entries(page, "role")["shop"][-1]
        assert target(page, links(finding)["issue_refund"]) is entries(page, "tool")["issue_refund"][-1]
        assert target(page, links(finding)["see it in the prompt"]) is word
        assert target(page, word) is finding
    assert "named but missing: shop" in words(entries(page, "tool")["issue_refund"])


def test_a_finding_on_no_name_links_to_its_prompt_and_one_on_a_tool_does_not(tmp_path):
    code = """
        import datetime
        from agents import Agent, function_tool

        @function_tool
        def find_orders(customer: str) -> str: ...

        def instructions(context, agent):
            return f"It is {datetime.datetime.now()}. " + "Be kind. " * 900

        Agent(name="shop", instructions=instructions, tools=[find_orders])
    """
    page = parsed(source_of(tmp_path, {"shop.py": code}))
    rules = entries(page, "rule")
    assert words(target(page, links(rules["unstable-prefix"])["see it in the prompt"])) == "prompt"
    assert [*links(rules["vague-description"])] == ["shop", "find_orders"]


def test_a_finding_in_a_description_is_listed_under_that_tool(tmp_path):
    page = parsed(source_of(tmp_path, {"shop.py": SHOP.replace("Pay an order back.", "Call `find_order` first.")}))
    assert "unknown-tool" in links(entries(page, "tool")["issue_refund"])


@pytest.mark.parametrize("shares_prompt", [False, True])
def test_a_finding_goes_to_the_right_one_of_two_namesakes(tmp_path, shares_prompt):
    prompt = "PROMPT" if shares_prompt else '"Call `find_orders`."'
    code = SHOP.split("tools = [")[0] + 'PROMPT = "Call `find_orders`."\n'
    code += "".join(
        f'Agent(name="a", instructions={prompt}, tools=[{tool}])\n' for tool in ("find_orders", "read_news")
    )
    page = parsed(source_of(tmp_path, {"shop.py": code}))
    assert {"a (1)", "a (2)"} & {*links(entries(page, "rule")["hidden-tool"])} == {"a (2)"}


def test_ignored_findings_are_only_counted(tmp_path):
    code = SHOP.replace("tools=tools)", "tools=tools)  # toolint: ignore[hidden-tool]")
    page = parsed(source_of(tmp_path, {"shop.py": code}))
    assert "hidden-tool" not in entries(page, "rule")
    assert "Set aside: " in words(page.find(".//section[@id='findings']"))


def test_many_findings_fold_by_rule_with_the_errors_first(tmp_path):
    calls = " ".join(f"Call the `{name}` tool." for name in numbered("lost_tool", 9))
    page = parsed(source_of(tmp_path, team({"a": numbered("get", 60)}, {"a": calls})))
    rules = page.findall(".//details[@class='rule']")
    [lost] = [rule for rule in rules if rule.get("data-name") == "unknown-tool"]
    assert (len(lost.findall("div/article")), len(lost.findall("div/details/article"))) == (3, 6)
    assert "open" in rules[0].attrib
    assert "error" in rules[0].get("data-hint")
    assert "open" not in rules[-1].attrib


def test_tools_that_every_role_shares_take_one_row(tmp_path):
    common = numbered("common", 80)
    roles = {"a": [*common, "pay_out"], "b": [*common, "pay_out", "only_mine"], "c": common[1:]}
    page = parsed(source_of(tmp_path, team(roles, {"c": "Call the `common_0` tool."})))
    assert tables(page) == [(["a", "b", "c"], ["common_0", "79 tools", "pay_out"])]
    assert {*links(page.find(".//section[@id='matrix']"))} == {*roles, *roles["b"]}
    assert len(entries(page, "tool")["common_1"].findall(".//pre")) == 3  # each file defines its own
    assert not [fold for fold in entries(page, "tool").values() if "open" in fold.attrib]


def test_roles_with_unrelated_tools_share_no_table(tmp_path):
    roles = {name: numbered(name, 3) for name in numbered("solo", 30)}
    roles |= {"x1": numbered("x", 4), "x2": numbered("x", 4), "y1": ["y_0", "y_1"], "y2": ["y_0"], "y3": ["y_1"]}
    page = parsed(source_of(tmp_path, team(roles)))
    assert tables(page) == [(["y1", "y2", "y3"], ["y_0", "y_1"]), (["x1", "x2"], ["4 tools"])]
    assert "90 tools that no two roles share" in words(page)
    assert not [fold for fold in entries(page, "role").values() if "open" in fold.attrib]


def test_roles_that_differ_only_in_their_own_tools_take_one_column(tmp_path):
    roles = {name: ["hand_over", *numbered(name, 2)] for name in numbered("r", 30)}
    assert tables(parsed(source_of(tmp_path, team(roles)))) == [(["r_0 +29"], ["hand_over"])]


@pytest.mark.parametrize("seed", range(5))
def test_folding_loses_no_pair_and_makes_none_up(tmp_path, seed):
    chance = random.Random(seed)
    kits = [numbered(f"kit{number}", chance.randint(1, 4)) for number in range(14)]
    roles = {
        name: [tool for kit in chance.sample(kits, chance.randint(1, 2)) for tool in kit] for name in numbered("r", 16)
    }
    section = parsed(source_of(tmp_path, team(roles))).find(".//section[@id='matrix']")
    listed = [[*links(item)] for item in section.iter("li") if item.find(".//a") is not None]
    alike = {first: rest for first, *rest in listed if rest[0] in roles}
    pairs = {(first, tool) for first, *rest in listed if rest[0] not in roles for tool in rest}
    for table in section.iter("table"):
        for row in table.findall("tbody/tr"):
            for head, cell in zip(map(words, table.findall("thead//a")), row[1:], strict=True):
                pairs |= {(role, tool) for role in (head, *alike.get(head, ())) for tool in links(row) if words(cell)}
    assert pairs == {(role, tool) for role, tools in roles.items() for tool in tools}


def test_deferred_tools_have_their_own_sign(tmp_path):
    files = {
        "tools.json": json.dumps({"tools": json.loads(request("", "search_tools", "find_orders"))["tools"]}),
        "a.md": "Help.",
        "toolint.toml": '[[role]]\nname="a"\nprompts=["a.md"]\ntools=["tools.json"]\nsearch.tool="search_tools"',
    }
    assert matrix(parsed(source_of(tmp_path, files))) == {("a", "search_tools"): "●", ("a", "find_orders"): "○"}


def test_role_narrows_the_page_its_findings_and_its_gaps(tmp_path):
    page = parsed(source_of(tmp_path, {"shop.py": SHOP}, "--role", "till"))
    assert matrix(page) == {("till", "issue_refund"): "●"}
    assert page.find(".//section[@id='gaps']/ul") is None
    assert "hidden-tool" not in entries(page, "rule")
    assert "hidden-tool" in entries(parsed(source_of(tmp_path, None, "--role", "shop")), "rule")


def test_a_branch_that_names_a_further_tool_is_shown_too(tmp_path):
    branches = '"Be brief and kind, and call `issue_refund`." if os.getenv("PAY") else "Call `find_orders`."'
    files = {"shop.py": SHOP.replace('"Never call `read_news`."', branches)}
    page = parsed(source_of(tmp_path, files, "--role", "till"))
    assert marks(page) == [("issue_refund", "has"), ("find_orders", "lacks")]


@pytest.mark.parametrize("context", [100, 9000])
def test_the_bar_is_to_scale(tmp_path, context):
    files = {"a.json": request("Call `find_orders`. " * 50, "find_orders")}
    shown = run(tmp_path, "show", "--format", "json", "--context", str(context), files=files)
    tokens = json.loads(shown.stdout)["roles"][0]["tokens"]
    needed = tokens["total"] + tokens["reply_reserve"]
    page = parsed(source_of(tmp_path, files, "--context", str(context)))
    *shares, frame = (float(rect.get("width").rstrip("%")) for rect in page.iter("rect"))
    assert sum(shares) / frame == pytest.approx(needed / context, rel=0.001)
    assert ("too many" in words(page)) == (needed > context)


def test_bars_with_no_context_share_one_scale(tmp_path):
    prompts = {"a": "Help. " * 2000, "b": "Help."}
    files = {
        name: text.replace("gpt-4.1", "own-model") for name, text in team({"a": ["x"], "b": ["x"]}, prompts).items()
    }
    bars = parsed(source_of(tmp_path, files)).iter("svg")
    long, short = (sum(float(rect.get("width").rstrip("%")) for rect in bar) for bar in bars)
    assert long == pytest.approx(100, abs=0.01)
    assert short < 50


def test_user_text_stays_text_and_secrets_are_masked(tmp_path):
    secret = "sk-" + "aB3d" * 8
    text = f'</pre><i id="x">&amp; {secret}\n::error::x \x1b[2J\u202e'
    code = f"""
        import os, crm
        from agents import Agent, function_tool

        @function_tool(name_override={text!r}, description_override={text!r})
        def find(): ...

        Agent(name={text!r}, model={text!r}, instructions={text!r}, tools=[find] if os.getenv({text!r}) else crm.all())
    """
    source = source_of(tmp_path, {"a&b.py": code})
    page = parsed(source)
    assert page.find(".//i") is None
    assert page.find(".//article") is not None
    assert [*entries(page, "role")] == [f'</pre><i id="x">&amp; sk-{"*" * 32}\\n::error::x \\x1b[2J\\u202e']
    assert words(page.find(".//pre")) == f'</pre><i id="x">&amp; sk-{"*" * 32}\n::error::x \\x1b[2J\\u202e'
    assert "aB3d" not in source
    assert "::error" not in source
    assert "\x1b" not in source


def test_marks_never_change_the_text():
    chance = random.Random(8)
    for _ in range(200):
        text = "".join(chance.choices("ab <>&\"'\n:然", k=30)) + "."
        edges = sorted(chance.choices(range(len(text)), k=6))
        marked = [Mark(*edges[index : index + 2], chance.choice("^~!?")) for index in (0, 2, 4)]
        shown = with_marks(text, marked, {marked[0]: 'href="#top"'})
        assert unescape(re.sub(r"</?(?:mark|a)[^>]*>", "", shown)) == text
