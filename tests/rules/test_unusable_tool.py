import pytest

from support import flagged

AGENT = """
import os
from agents import Agent, function_tool
{start}
@function_tool
def find_news(topic: str) -> str:
    if not os.getenv("NEWS_KEY"):
        return "{answer}"
    return "Some news"
agent = Agent(name="desk", instructions="Help.", tools={tools})
"""


def check(folder, start="", answer="Error: no key.", tools="[find_news]"):
    return flagged(folder, {"main.py": AGENT.format(start=start, answer=answer, tools=tools)})


def test_ungated_tool(tmp_path):
    assert check(tmp_path) == [("unusable-tool", "find_news")]


@pytest.mark.parametrize(
    "change",
    [
        {"tools": "[find_news] if os.getenv('NEWS_KEY') else []"},
        {"start": "import vendor", "tools": "[find_news] if vendor.ready() else []"},
        {"answer": "Cached news"},
        {"start": "if not os.getenv('NEWS_KEY'): raise SystemExit(1)"},
    ],
)
def test_near_misses(tmp_path, change):
    assert check(tmp_path, **change) == []
