"""Small agent projects, for the tests of the evaluator."""

from textwrap import dedent

import support

HEAD = "import json, os, sys; from pathlib import Path; from agents import Agent, function_tool\n"
TOOLS = '''
from agents import function_tool

@function_tool
def find_order(order: str):
    """Finds an order by its number."""

@function_tool
def issue_refund(order: str):
    """Pays an order back."""
'''
BOTH = ["find_order", "issue_refund"]


def code(source):
    """A module whose line 1 has the usual imports."""
    return HEAD + dedent(source).removeprefix("\n")


def shop(source, others=None):
    """`source` starts on line 3 of main.py, and can use the two TOOLS."""
    main = HEAD + "from shop_tools import find_order, issue_refund\n" + dedent(source).removeprefix("\n")
    return {"main.py": main, "shop_tools.py": TOOLS, **(others or {})}


def offered(folder, files, name=None):
    """The names of a role's tools, which must all be known."""
    role = support.role(folder, files, name)
    assert role.is_complete, role.gaps
    return support.tool_names(role)


def conditions(role):
    return {offer.tool.name: offer.when.describe() for offer in role.offers if offer.when.atoms()}


def verdicts(folder, files, *paths):
    found = support.findings(folder, files, *paths, select=["hidden-tool", "unknown-tool", "unreadable-file"])
    return [(finding.rule, finding.tool, finding.severity.value) for finding in found]
