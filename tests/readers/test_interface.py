"""Readers learn about source code from the evaluators and the index, and never look at a tree themselves."""

import ast
from pathlib import Path

from toolint import readers

# The attributes through which the evaluator's objects hold syntax trees.
SYNTAX = {"node", "call_node", "evaluate", "evaluate_in", "execute"}


def syntax_uses(source):
    parts = ast.walk(ast.parse(source))
    return [part.lineno for part in parts if isinstance(part, ast.Attribute) and part.attr in SYNTAX]


def test_no_reader_touches_a_syntax_node():
    found = {path: syntax_uses(path.read_bytes()) for path in Path(readers.__file__).parent.rglob("*.py")}
    assert found
    assert {path: lines for path, lines in found.items() if lines} == {}


def test_a_use_of_a_node_is_noticed():
    assert syntax_uses("node = graph.nodes\nspec = function.node.args") == [2]
