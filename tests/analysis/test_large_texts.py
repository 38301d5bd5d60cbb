"""The work on a text grows no faster than the text, and a text past the limits is refused."""

import sys

import pytest

from hand_roles import facts_for, tool, unknown
from support import request, run
from toolint.analysis.mentions import scan
from toolint.analysis.mentions.layout import Layout
from toolint.analysis.needs.commands import ordered_commands
from toolint.errors import TooLarge
from toolint.model import Exposure, Offer
from toolint.model.search import SearchPolicy
from toolint_rules.names.forbidden_tool import forbidden_tool
from toolint_rules.names.hidden_tool import hidden_tool
from toolint_rules.names.unknown_argument import unknown_argument
from toolint_rules.names.unknown_tool import unknown_tool
from toolint_rules.search.deferred_tool import deferred_tool

SCHEMA = {"type": "object", "properties": {"email": {"type": "string"}}}
# What opens a text, and what it then repeats; `#` is a number that differs each time.
SHAPES = {
    "line of names": ("", "find_orders n# "),
    "row of unknown names": ("Call ", "`get_order_#`, "),
    "paragraph": ("", "and for case # call find_orders\n"),
    "sentences": ("", "Call `send_mail` in case #. "),
    "bans": ("", "Never use `find_orders`. It is #. "),
    "list": ("Tools:\n", "- `get_order_#`: gets it\n"),
    "table row": ("", "| find_orders | # "),
    "fences": ("", "```py\nfind_orders(mail='#')\n```\n"),
    "open backticks": ("", "`find_orders # "),
    "open brackets": ("", "find_orders(email=[#, "),
    "open objects": ("", '{"name": "find_orders", "input": {"a#": '),
    "orders for a deferred tool": ("", "in case # call read_minutes, "),
}


def calls_to_check(opening, unit, numbers):
    """How many functions the rules about names call, built-in ones included."""
    tools = [tool("find_orders", schema=SCHEMA), "find_tools", Offer(tool("read_minutes"), exposure=Exposure.DEFERRED)]
    text = opening + "".join(unit.replace("#", str(number)) for number in numbers)
    facts = facts_for(text, tools, ["send_mail"], search=SearchPolicy("test", ("find_tools",)))
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    previous = sys.getprofile()
    sys.setprofile(count)
    try:
        for rule in (unknown_tool, hidden_tool, forbidden_tool, unknown_argument, deferred_tool):
            list(rule.check_role(facts))
    finally:
        sys.setprofile(previous)
    return calls


@pytest.mark.parametrize("shape", SHAPES)
def test_calls_grow_with_the_text(shape):
    calls_to_check(*SHAPES[shape], range(1000, 1800))  # compiles the cues
    small, large = (calls_to_check(*SHAPES[shape], numbers) for numbers in (range(2000, 2200), range(3000, 3800)))
    assert large < 5 * small


class Metered(str):
    """Counts the characters that are sliced out of it."""

    copied = 0

    def __getitem__(self, key):
        part = super().__getitem__(key)
        self.copied += len(part)
        return part


@pytest.mark.parametrize(
    ("read", "write"),
    [
        (scan.Scan, lambda size: "- " + "find_orders " * size),
        (lambda text: list(ordered_commands(text)), lambda size: "word " * size + ":\n" + "- Run `git log`\n" * size),
    ],
    ids=["long item", "long lead"],
)
def test_a_long_line_is_not_copied_for_each_name(read, write):
    small, large = Metered(write(1000)), Metered(write(4000))
    read(small)
    read(large)
    assert large.copied < 5 * small.copied


@pytest.mark.parametrize("unit", [".", "?!", "a_", "A", ": ~~~"])
def test_a_row_of_marks_is_one_line_of_prose(unit):
    """Each would take hours if a pattern went back over the row from every character of it."""
    text = f"a{unit * 1_000_000}`x y"
    layout = Layout(text)
    assert [line.kind for line in layout.lines] == ["text"]
    assert layout.sentence_at(0, 1) == (0, len(text))


@pytest.mark.parametrize(
    ("limit", "unit", "words"),
    [("MAX_CHARACTERS", " ", "characters"), ("MAX_LINES", "\n", "lines"), ("MAX_NAMES", " a_b", "words that may be")],
)
def test_a_text_past_a_limit_is_refused(monkeypatch, limit, unit, words):
    monkeypatch.setattr(scan, limit, 100)
    order = f"Call the `find_order` tool for {limit}."
    assert [problem.tool for problem in unknown(order + unit * 50, ["find_orders"])] == ["find_order"]
    with pytest.raises(TooLarge, match=f"`helper`: a text in `prompt.md` has over 100 {words}"):
        unknown(order + unit * 101, ["find_orders"])


def test_a_refused_prompt_fails_the_run(tmp_path):
    result = run(tmp_path, "check", files={"big.json": request("Be kind. " * 1_000_000, "find_orders")})
    assert result.exit_code == 2
    assert "has over 4,194,304 characters" in " ".join(result.output.split())
