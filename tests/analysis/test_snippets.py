import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hand_roles import facts_for, hidden, unknown

DATA = Path(__file__).parent / "data"


def snippets():
    for line in (DATA / "snippets.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            visible, elsewhere, names, text = line.split("|", 3)
            yield text.replace("\\n", "\n"), visible.split(), elsewhere.split(), set(names.split())
    for line in (DATA / "labelled.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        yield row["text"], row["visible"], row["elsewhere"], {flag["name"] for flag in row["flag"]}


@pytest.mark.parametrize(("text", "visible", "elsewhere", "names"), list(snippets()))
def test_snippet(text, visible, elsewhere, names):
    indented = "\r\n".join(f"    {line}" for line in text.split("\n"))
    for saved in (text, indented):
        assert {problem.tool for problem in unknown(saved, visible, elsewhere)} == names - set(elsewhere)
        assert {problem.tool for problem in hidden(saved, visible, elsewhere)} == names & set(elsewhere)


PARTS = [
    "call ",
    "the ",
    " tool",
    "get_a",
    "put_b",
    "ask",
    "Tools:",
    "调用",
    "\n",
    "- ",
    "# ",
    "```",
    *"`*\"'()|:,./→ \ufffc",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PARTS), max_size=20).map("".join))
def test_a_mention_points_at_its_name_and_an_offered_tool_is_never_reported(text):
    for mention in facts_for(text, ["get_a"], ["ask"]).mentions:
        assert text[mention.start : mention.end] == mention.name
        assert mention.sentence[0] <= mention.start < mention.end <= mention.sentence[1]
    assert "get_a" not in {problem.tool for problem in unknown(text, ["get_a"]) + hidden(text, ["get_a"], ["ask"])}
