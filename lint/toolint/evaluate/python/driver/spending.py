"""Decides how many steps a call or a statement gets, and whether it runs at all.

Steps go where a role can depend on the result. Whatever is cut short or skipped leaves an Unknown, and opens what it
might have written, so it can cost a Gap but never gives a wrong value.
"""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from toolint.evaluate.core.keys import key_of
from toolint.evaluate.core.material import fingerprint, has_material
from toolint.evaluate.core.values import Args, Bound, Choice, Function, Instance, Module, Partial, Unknown, Value
from toolint.evaluate.python.driver import unseen_writes
from toolint.evaluate.python.driver.relevance import Part, Plan, is_only_effect, plan_for
from toolint.index.scopes import site_at, walk
from toolint.index.statements import statements_of
from toolint.model import TRUE
from toolint.syntax.nodes import kept_on_node, lines_of

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

_FEW_LINES = 5
_LEAST_SCALE = 0.1
_MAX_WORDINGS = 3
_FEWEST_WORDS = 12  # of a message that is long enough to give advice
_SHARE = 0.85  # of the remaining budget that one call may use, so that what follows it still runs


class Allowance(NamedTuple):
    steps: int
    guesses_cost: bool  # see `Budget.budget`
    likeness: Hashable = None  # the same for calls that can be expected to be as fruitless as each other
    is_toolless: bool = False


class Spending:
    def __init__(self, it: Interpreter) -> None:
        self.it = it
        self.parts: dict[ast.stmt, Part] = {}  # of the statements of the functions on a route
        self.unfinished: dict[str, set[range]] = {}  # by file: the lines of the code that was cut short or skipped
        self.probed = 0  # the steps that trial runs have taken
        self.route_cuts = 0  # how often code on a route was cut short or skipped
        self._starved_at: dict[ast.AST, float] = {}  # the most steps with which a function got to no role
        self._stage_start = 0
        self._sent: dict[ast.AST, list[set[Hashable]]] = {}  # what each function has been given, in its costly runs
        self._worded: Counter[ast.AST] = Counter()  # how often `for_messages` has been asked about a function
        self._route_work = 0  # of the starts that may lead to tools
        self._toolless_work = 0  # of the starts that lead to no tools
        self._plans: dict[tuple[ast.AST, bool], Plan] = {}  # by function, and by whether its result is used
        self._unused_lines: dict[str, set[int]] = {}  # by file: calls on a route whose results feed nothing
        self._overruns: Counter[Hashable] = Counter()  # how often each function has used up its steps
        self._too_few: Counter[Hashable] = Counter()  # the most steps that it has been given in vain
        self._wasted: Counter[Hashable] = Counter()  # the steps of long calls that gave nothing, by their likeness

    def begin_stage(self) -> None:
        """The `__main__` blocks are one stage, and so are the uncalled functions at one distance from a role."""
        self._stage_start = self.it.work

    def for_a_start(self, *, is_uncalled: bool = False) -> int:
        """The steps for one uncalled function, or one statement of a `__main__` block.

        They shrink once its stage has used many, so that each stage ends and can't starve the next.
        """
        limits = self.it.limits
        scale = max(1 / max(self._route_work / limits.route_steps, 1) ** 4, _LEAST_SCALE)
        share_used = (self.it.work - self._stage_start) / (limits.stage_steps * scale)
        return _shrunk(int((limits.start_steps if is_uncalled else limits.statement_steps) * scale), share_used)

    def for_a_toolless_start(self) -> int:
        """The same for a function that leads only to requests without tools. Little can be wrong with those."""
        limits = self.it.limits
        return int(limits.toolless_steps / max(self._toolless_work / limits.stage_steps * 2, 1) ** 8)

    @contextmanager
    def toolless_start(self) -> Iterator[None]:
        it = self.it
        work, imported = it.work, it.imported_work
        yield
        self._stage_start += it.work - work
        self._toolless_work += it.work - work - (it.imported_work - imported)

    @contextmanager
    def start(self) -> Iterator[None]:
        """What gives a role its prompt or tools is not charged to the stage, and neither are the imports on the way."""
        it = self.it
        work, imported, made = it.work, it.imported_work, len(it.instances)
        yield
        is_fruitful = has_material(part for each in it.instances[made:] for part in each.held_values())
        self._route_work += it.work - work - (it.imported_work - imported)
        self._stage_start += it.work - work if is_fruitful else it.imported_work - imported

    def for_a_statement(self, used_by_module: int) -> int:
        """The same for a top-level statement. Only its own module counts, so no other file changes its result."""
        return _shrunk(self.it.limits.statement_steps, used_by_module / self.it.limits.module_steps)

    def is_aside(self, module: Module, node: ast.stmt) -> bool:
        """Whether a top-level statement lies on no route with tools, and only calls for effects that no role sees."""
        marks = self.it.routes.marks(module.file, lines_of(node))
        return not any(mark.has_tools or mark.distance == 0 for mark in marks) and is_only_effect(
            self.it.index, module.file, node
        )

    def for_a_tool(self) -> int:
        """The same for the bodies of tools, which each get at least a fifth."""
        limits = self.it.limits
        return max(int(limits.tool_steps / max(self.probed / limits.trial_steps, 1) ** 2), limits.tool_steps // 5)

    def for_messages(self, function: Function) -> Allowance | None:
        """A helper that words a tool's errors is called last, when few steps are left. So it gets its own."""
        it = self.it
        is_short = it.deadline - it.steps < it.limits.side_steps and len(it.calls) <= it.limits.tool_depth
        if not is_short or self._worded[function.node] >= _MAX_WORDINGS:
            return None
        self._worded[function.node] += 1
        return Allowance(it.limits.round_steps, guesses_cost=False) if returns_messages(function.node) else None

    def allowance(self, function: Function, args: Args) -> Allowance | None:
        """None for a call that is not worth making, since the function has already overrun as many steps."""
        it = self.it
        left = it.deadline - it.steps
        steps = int(left * _SHARE)
        is_given_material = has_material(args.values())
        is_equipped = it.probe is not None or is_given_material
        # A second call builds a new role only if it brings something to build it from.
        is_on_route = it.leads_to_role(function) or self._passes_route_on(args)
        if not it.probe and is_on_route and (is_equipped or not it.has_run(function)):
            if self._is_toolless(function, args):
                return Allowance(min(steps, it.limits.toolless_steps), guesses_cost=False, is_toolless=True)
            return Allowance(steps, guesses_cost=False)
        if it.in_callback and not it.calls and not it.probe:
            return Allowance(steps, guesses_cost=False)
        if it.rounds_left > 1 and not it.probe:  # one costly round must not starve the others
            steps = min(steps, max(2 * left // it.rounds_left, it.limits.round_steps))
        if self._works_on_run_time_data(args):
            most = left // 2 if it.probe or self._has_more_to_do(args) else left
            most = most if it.probe else min(max(most, it.limits.round_steps), it.limits.call_steps)
            steps = min(steps, most // (1 + self._overruns[self._key(function)]) ** 3)
        if not is_equipped and 0 < self._too_few[self._key(function)] >= steps:
            return None
        is_worth_a_retry = is_given_material or (it.probe and not self._works_on_run_time_data(args))
        likeness = None if is_worth_a_retry else (function, it.pays_for_imports, *map(key_of, args.values()))
        if self._wasted[likeness] > it.limits.wasted_steps:
            return None
        return Allowance(steps, not is_equipped, likeness)

    def _key(self, function: Function) -> Hashable:
        """What a function fails to do in a trial run or beside a route says little about it elsewhere."""
        return function.node, self.it.pays_for_imports

    def note_costly_run(self, function: Function, args: Args) -> None:
        if self._only_sends(function, args):
            self._sent.setdefault(function.node, []).append(fingerprint(args.values()))

    def is_a_repeat(self, function: Function, args: Args) -> bool:
        """Whether a costly call would only send again the requests that an earlier one has sent."""
        if function.node not in self._sent or not self._only_sends(function, args):
            return False
        return any(map(fingerprint(args.values()).issubset, self._sent[function.node]))

    def _only_sends(self, function: Function, args: Args) -> bool:
        marks = () if self.it.probe else self.it.marks(function)
        return bool(marks) and not any(mark.is_builder or mark.gives_object for mark in marks)

    def note_long_call(self, likeness: Hashable, work: int, results: Iterable[Value]) -> None:
        if not has_material(results):
            self._wasted[likeness] += work

    def _works_on_run_time_data(self, args: Args) -> bool:
        it = self.it
        if it.probe:
            return bool(it.calls) and "__wrapped__" not in it.calls[-1].function.attrs
        has_unknowns = bool(args.open) or any(isinstance(value, (Unknown, Choice)) for value in args.values())
        return it.path is not TRUE or has_unknowns

    def note_overrun(self, function: Function, args: Args, steps: int, *, was_rewarded: bool) -> None:
        key = self._key(function)
        had_a_chance = bool(self.it.probe) or steps >= self.it.limits.setup_steps
        self._overruns[key] += had_a_chance and self._works_on_run_time_data(args) and not was_rewarded
        if not self.it.probe:
            self._too_few[key] = max(self._too_few[key], 0 if was_rewarded else steps)
            self.note_unfinished(function, args)

    def note_unfinished(self, function: Function, args: Args) -> None:
        self.note_lines(function.span.file, function.node)
        receiver = args.positional[0] if function.owner and args.positional else None
        unseen_writes.open_after_cut(self.it, function, receiver)

    def note_lines(self, file: str, node: ast.stmt | ast.expr) -> None:
        self.unfinished.setdefault(file, set()).add(lines_of(node))
        self.route_cuts += any(mark.has_tools for mark in self.it.routes.marks(file, lines_of(node)))

    def note_route_run(self, function: Function, steps: int, made: Iterable[Instance], was_cut: bool) -> None:
        is_starved = was_cut and not any(each.attrs.get("tools") is not None for each in made)
        self._starved_at[function.node] = max(self._starved_at.get(function.node, 0), steps if is_starved else math.inf)

    def was_starved(self, function: Function, steps: int) -> bool:
        """Whether its callers left it too few steps to get to a role, and these are far more."""
        return 2 * self._starved_at.get(function.node, math.inf) < steps

    def plan(self, function: Function, args: Args) -> None:
        """Tells the parts of the statements of a function on a route."""
        it, node = self.it, function.node
        is_used = args.span != function.span and args.span.line not in self._unused_lines.get(args.span.file, ())
        if (node, is_used) not in self._plans:
            site = site_at(it.index, function.span.file, node.lineno)
            self._plans[node, is_used] = plan_for(it.routes, site, is_result_used=is_used)
        plan, unused = self._plans[node, is_used], self._unused_lines.setdefault(function.span.file, set())
        self.parts |= plan.parts
        unused -= set(unused.intersection(lines_of(node)))
        unused |= plan.unused

    def _has_more_to_do(self, args: Args) -> bool:
        """Whether much of the calling function lies after this call, and has no plan that sets steps aside for it."""
        caller = self.it.calls[-1].function if self.it.calls else None
        return bool(
            caller
            and lines_of(caller.node).stop - args.span.end_line > _FEW_LINES
            and not self.it.leads_to_role(caller)
        )

    def _passes_route_on(self, args: Args) -> bool:
        """Whether the callee is handed a function on a route, as a retry helper is."""
        given = (each.function if isinstance(each, (Bound, Partial)) else each for each in args.values())
        return any(isinstance(each, Function) and self.it.leads_to_role(each) for each in given)

    def _is_toolless(self, function: Function, args: Args) -> bool:
        """Whether a call leads only to requests without tools."""
        if args.span == function.span:  # nothing calls it, so it is handed none
            return not any(mark.has_tools for mark in self.it.marks(function))
        mark = self.it.routes.at(args.span.file, args.span.line)
        return mark is not None and not mark.has_tools and not mark.tools


def _shrunk(steps: int, share_used: float) -> int:
    return int(steps / max(share_used, 1) ** 8)


@kept_on_node
def returns_messages(function: ast.AST) -> bool:
    """For a plain function: one that awaits does work, and words its answers only on the side."""
    body = statements_of(function).around if isinstance(function, ast.FunctionDef) else ()
    returns = [each for each in body if isinstance(each, ast.Return)]
    spelt = (each.value for each in walk(returns) if isinstance(each, ast.Constant))
    return any(isinstance(each, str) and len(each.split()) >= _FEWEST_WORDS for each in spelt)
