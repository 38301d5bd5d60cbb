"""Decides where evaluation starts, since we don't know how the project is run.

It imports the files that lie on a route to a role, runs their `__main__` blocks, and then calls each function on a
route that nothing has called yet. A role-building line that a spent budget kept it from becomes a Gap.
"""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING

from toolint.evaluate.python.driver.uncalled import Uncalled
from toolint.evaluate.python.driver.unseen_writes import reached_from
from toolint.index.facts import last_part
from toolint.index.routes import Routes, Triggers
from toolint.index.scopes import names_in
from toolint.model import Gap, Span
from toolint.syntax.nodes import lines_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def evaluate_routes(it: Interpreter, triggers: Mapping[str, Triggers], progress: Callable[[str], None]) -> None:
    """`triggers` is by file; `index/triggers.py` explains them."""
    it.routes = Routes(it.index, triggers)
    # A file that only looked as if it sent a request defines nothing else that a reader wants.
    files = [
        file
        for file, lines in it.routes.lines.items()
        if lines or not triggers[file].requests or triggers[file].builders or it.index.fault_in(file)
    ]
    for file in files:
        progress(file)
        it.importer.load_file(file)
    it.spending.begin_stage()
    for file in files:
        module = it.global_writes.script = it.importer.load_file(file)
        for block in filter(partial(_may_lead_to_a_role, it, file), it.importer.main_blocks.get(module, ())):
            with it.unconditionally(module.env):
                it.assumptions.take_over(module.assumptions)
                it.importer.run_statements(module, block)
    it.global_writes.script = None
    _call_the_rest(it, progress)
    it.global_writes.settle_shared()
    _note_unreached_lines(it)


def _may_lead_to_a_role(it: Interpreter, file: str, block: list[ast.stmt]) -> bool:
    """Whether a `__main__` block lies on a route, or calls a function of its file that leads to one."""
    facts, lines = it.index.facts(file), range(block[0].lineno, lines_of(block[-1]).stop)
    names = {last_part(name) for each in block for name in names_in(each)}
    starts = [(file, each) for name in sorted(names) for each in facts.functions_named(name)]
    reached = (each.lines for _, each in reached_from(it, starts, [file]))
    return bool(it.routes.lines[file]) and any(it.routes.marks(file, each) for each in chain([lines], reached))


def _call_the_rest(it: Interpreter, progress: Callable[[str], None]) -> None:
    uncalled, seen, nearest = Uncalled(it), 0, math.inf
    while seen < len(it.functions):
        uncalled.call_postponed()
        batch, seen = it.functions[seen:], len(it.functions)
        found = [
            (max(mark.distance for mark in it.marks(function)), function)
            for function in batch
            if it.leads_to_role(function)
        ]
        # Callers first, so that what they call gets their arguments rather than unknowns.
        for distance, function in sorted(found, key=lambda pair: (-pair[0], len(pair[1].node.args.args))):
            if distance < nearest:
                nearest = distance
                it.spending.begin_stage()
            has_tools = any(mark.has_tools for mark in it.marks(function))
            uncalled.steps = (
                it.spending.for_a_start(is_uncalled=True) if has_tools else it.spending.for_a_toolless_start()
            )
            # Setting up a server or a framework's agent takes few steps, unlike the way to a request.
            is_short_way = any(mark.distance == 0 or mark.is_builder for mark in it.marks(function))
            if is_short_way or uncalled.steps >= it.limits.least_steps:
                progress(function.span.file)
                with it.spending.start() if has_tools else it.spending.toolless_start():
                    uncalled.call(function)
                    uncalled.call_postponed()
        if seen == len(it.functions):
            uncalled.steps = it.spending.for_a_start(is_uncalled=True)
            uncalled.build_role_classes()


def _note_unreached_lines(it: Interpreter) -> None:
    """A line that a decided branch leaves out builds no role, so only code that was cut short counts."""
    for file, lines in it.routes.lines.items():
        for line in (line for line, mark in lines.items() if mark.distance == 0 and (file, line) not in it.reached):
            if any(line in cut for cut in it.spending.unfinished.get(file, ())):
                reason = "this line may build a role, but the code before it takes too long to evaluate"
                it.gaps[Gap(Span(file, line, 1, line, 1), reason, "file")] = None
