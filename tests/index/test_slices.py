"""What a value depends on must not hang on the order in which that is found."""

import ast
from itertools import permutations

from indexes import index_of
from toolint.index.scopes import site_at
from toolint.index.slices import Seed, Slice, Slicer, in_order

SOURCE = """
def describe():
    lines = []
    shelves = load()
    for shelf in shelves:
        lines.append(shelf)
    return lines
"""


def test_a_loop_around_a_statement_has_a_say_in_it_whichever_is_met_first(tmp_path):
    index = index_of(tmp_path, {"app.py": SOURCE})
    site = site_at(index, "app.py", 3)
    loop = site.node.body[2]
    for statements in permutations([loop, loop.body[0]]):
        found = Slice(Slicer(index), site)
        found.statements = dict.fromkeys(statements, False)
        assert "shelves = load()" in map(ast.unparse, found.widen().statements)


def test_seeds_have_one_order():
    call = ast.parse("send(options.tools, kit)").body[0].value
    seeds = [Seed(call.args[0].value), Seed(call.args[0]), Seed(call.args[1]), Seed(call.args[1], frozenset("a"))]
    assert all(in_order(each) == seeds for each in permutations(seeds))
