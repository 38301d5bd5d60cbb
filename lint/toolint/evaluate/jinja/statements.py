"""Jinja's statements. Both sides of an undecidable `if` are printed, each under its Condition."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from itertools import accumulate
from operator import or_
from typing import TYPE_CHECKING, Any

from jinja2 import nodes

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.containers import one_of
from toolint.evaluate.core.disk import unreadable
from toolint.evaluate.core.splicing import interpolated, joined
from toolint.evaluate.core.values import MISSING, Args, Builtin, Item, Seq, Unknown, Value, or_default
from toolint.evaluate.jinja.expressions import Evaluator
from toolint.evaluate.jinja.parsing import Template, parse
from toolint.evaluate.jinja.runtime import UNDEFINED, Scope, Setup, namespace, shown
from toolint.model import EMPTY, FALSE, TRUE, Condition, Fault, Text
from toolint.project.files import Unreadable

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


class Page:
    """One template of a chain of `extends`, as it is being rendered."""

    def __init__(self, scope: Scope, inherited: Mapping[str, list[Template]]) -> None:
        self.scope = scope
        self.blocks = {name: list(owners) for name, owners in inherited.items()}  # the most derived first
        for name in scope.template.blocks:
            self.blocks.setdefault(name, []).append(scope.template)
        self.parents: list[tuple[Condition, Value]] = []


class Renderer(Evaluator):
    def __init__(self, it: Interpreter, setup: Setup, variables: Mapping[str, Value]) -> None:
        super().__init__(it, setup, variables)
        self._output: list[Text] = []
        self._start = it.path  # of the output being captured
        self._muted = FALSE  # after `extends`, a template prints nothing of its own
        self._depth = 0
        self._open_loops = 0

    def render(self, source: Value) -> Text:
        return self._capture(lambda: self._open(source, self._top))

    def render_named(self, name: Value) -> Text:
        return self._capture(lambda: self._load(name, self._top))

    def _top(self, template: Template) -> None:
        self._page(template, Scope(self.it, template, None, **self.variables), {})

    def _print(self, text: Text) -> None:
        when = TRUE if self.it.path is self._start else self.it.path.given(self._start)
        self._output.append(text.only_when(when & ~self._muted))

    def _capture(self, action: Callable[[], object]) -> Text:
        it = self.it
        if self._depth > self.it.limits.call_depth or it.is_spent:
            return it.text(self._too_long())
        saved = self._output, self._start, self._muted
        self._output, self._start, self._muted = [], it.path, FALSE
        self._depth += 1
        try:
            action()
            return joined(it, self._output)
        finally:
            self._output, self._start, self._muted = saved
            self._depth -= 1

    def _too_long(self) -> Unknown:
        return self.unknown("template", "the template takes too long to evaluate")

    # Templates

    def _open(self, source: Value, use: Callable[[Template], object]) -> None:
        def one(option: Value) -> None:
            text = self.it.text(option)
            try:
                template = parse(text, self.setup.syntax)
            except Unreadable as error:
                failed = unreadable(self.it, error.fault)
                if text.exact is None or self.setup.is_extended or not error.fault.file:
                    failed.fault = None  # what we don't know may make it valid
                self._print(self.it.text(failed))
            else:
                use(template)

        if isinstance(source, Text) and source.is_conditional and not self._has_conditional_tags(source):
            one(source)
        else:
            self.it.each_spelling(source, one)

    def _has_conditional_tags(self, source: Text) -> bool:
        marks = {"{", "}", *(mark[0] for _, mark in self.setup.syntax if isinstance(mark, str) and mark)}
        return any(piece.when is not TRUE and not marks.isdisjoint(piece.text) for piece in source.pieces)

    def _load(self, names: Value, use: Callable[[Template], object], *, optional: bool = False) -> None:
        """Uses the first of `names` that there is. What can't be loaded prints as a hole."""
        it, asked_at = self.it, self.at

        def find(name: Value) -> Value:
            if (known := it.string(name)) is None:
                return self.unknown("template", "which template this is, is known only at run time")
            try:
                return self.setup.load(known)
            except Unreadable as error:
                return unreadable(it, error.fault)

        def one(option: Value) -> None:
            self.at = asked_at
            candidates = [item.value for item in it.items(option)] if isinstance(option, Seq) else [option]
            source = next((found for name in candidates if (found := find(name)) is not None), None)
            if source is not None:
                self._open(source, use)
            elif not optional:
                name = it.string(candidates[0]) if candidates else None
                self._print(it.text(unreadable(it, Fault(self.here, name or "template", "there is no such template"))))

        it.each_spelling(names, one)

    def _page(self, template: Template, outer: Scope | None, inherited: Mapping[str, list[Template]]) -> Scope:
        it = self.it
        page = Page(Scope(it, template, outer), inherited)
        blocks = {name: self._block(page, name, 0, page.scope) for name in page.blocks}
        page.scope.variables["self"] = namespace(it, dict(blocks))

        def whole() -> None:
            self._run(template.tree.body, page.scope, page)
            self._muted = FALSE
            for when, name in page.parents:
                it.under(when, partial(self._load, name, lambda base: self._page(base, page.scope, page.blocks)))

        self._print(self._capture(whole))
        return page.scope

    def _block(self, page: Page, name: str, level: int, outer: Scope) -> Value:
        if level == len(page.blocks[name]):
            return UNDEFINED
        template = page.blocks[name][level]

        def render(it: Interpreter, _: Args) -> Value:
            scope = Scope(it, template, outer, super=self._block(page, name, level + 1, outer))
            return self._capture(lambda: self._run(template.blocks[name].body, scope, page))

        return Builtin(name, render)

    def _import(self, node: nodes.Import | nodes.FromImport, scope: Scope) -> Value:
        it, exported = self.it, Scope(self.it, scope.template, None)

        def run(template: Template) -> None:
            made: list[Scope] = []
            self._capture(lambda: made.append(self._page(template, scope if node.with_context else None, {})))
            exported.set(it, "module", namespace(it, made[0].variables) if made else self._too_long())

        self._load(self.evaluate(node.template, scope), run)
        unread = self.unknown("macros", "their template can't be read")
        return or_default(exported.variables.get("module", MISSING), unread)

    # Statements

    def _run(self, body: list[nodes.Node], scope: Scope, page: Page) -> None:
        for node in body:
            if self.it.path is FALSE:
                return
            self.it.steps += 1
            self._execute(node, scope, page)

    def _execute(self, node: Any, scope: Scope, page: Page) -> None:
        it = self.it

        def inner() -> Scope:
            return Scope(it, scope.template, scope)

        match node:
            case nodes.Output():
                for part in node.nodes:
                    self._output_of(part, scope)
            case nodes.If():
                self._choose([node, *node.elif_], node.else_, scope, page)
            case nodes.For():
                self._loop(node, self.evaluate(node.iter, scope), scope, page, 1)
            case nodes.Assign():
                self._assign(node.target, self.evaluate(node.node, scope), scope)
            case nodes.AssignBlock() | nodes.FilterBlock():
                value = self.filtered(node.filter, scope, self._capture(lambda: self._run(node.body, inner(), page)))
                if isinstance(node, nodes.AssignBlock):
                    self._assign(node.target, value, scope)
                else:
                    self._print(shown(it, value))
            case nodes.With():
                within = inner()
                for target, given in zip(node.targets, node.values, strict=True):
                    self._assign(target, self.evaluate(given, scope), within)
                self._run(node.body, within, page)
            case nodes.Scope() | nodes.ScopedEvalContextModifier():
                self._run(node.body, inner(), page)
            case nodes.Macro():
                scope.set(it, node.name, Builtin(node.name, lambda _, args: self._expand(node, scope, page, args)))
            case nodes.CallBlock():
                args = self.arguments(node.call, scope)
                args.keywords["caller"] = Builtin("caller", lambda _, given: self._expand(node, scope, page, given))
                self._print(shown(it, it.apply(self.evaluate(node.call.node, scope), args)))
            case nodes.Include():
                outer = scope if node.with_context else None
                names = self.evaluate(node.template, scope)
                self._load(names, lambda template: self._page(template, outer, {}), optional=node.ignore_missing)
            case nodes.Import():
                scope.set(it, node.target, self._import(node, scope))
            case nodes.FromImport():
                module = self._import(node, scope)
                for name, alias in (each if isinstance(each, tuple) else (each, each) for each in node.names):
                    scope.set(it, alias, self.member(module, Text.plain(name)))
            case nodes.Extends():
                page.parents.append((it.path, self.evaluate(node.template, scope)))
                self._muted |= it.path.given(self._start)
            case nodes.Block() if self._muted is not TRUE:
                self._print(it.text(it.call(self._block(page, node.name, 0, scope if node.scoped else page.scope))))
            case nodes.ExprStmt():
                self.evaluate(node.node, scope)
            case nodes.Break() | nodes.Continue() if self._open_loops:
                it.leave("break" if isinstance(node, nodes.Break) else "continue")

    def _output_of(self, node: nodes.Node, scope: Scope) -> None:
        value = self.evaluate(node, scope)
        if value is UNDEFINED and self.setup.keeps_undefined:
            value = self.unknown(getattr(node, "name", "value"), "it is left for a later rendering")
        text = shown(self.it, value)
        if not isinstance(node, (nodes.TemplateData, nodes.Const)):
            text = interpolated(text, scope.template.interpolation(node))
        self._print(text)

    def _choose(self, tests: list[nodes.If], otherwise: list[nodes.Node], scope: Scope, page: Page) -> None:
        if not tests:
            self._run(otherwise, scope, page)
            return
        self.it.branch(
            self.holds(tests[0].test, scope),
            lambda: self._run(tests[0].body, scope, page),
            lambda: self._choose(tests[1:], otherwise, scope, page),
        )

    def _assign(self, target: Any, value: Value, scope: Scope) -> None:
        if isinstance(target, nodes.Tuple):
            for index, part in enumerate(target.items):
                self._assign(part, containers.nth(self.it, value, index), scope)
        elif isinstance(target, nodes.NSRef):
            self.it.set_attribute(scope.find(target.name, self._global), target.attr, value)
        else:
            scope.set(self.it, target.name, value)

    def _expand(self, node: nodes.Macro | nodes.CallBlock, outer: Scope, page: Page, args: Args) -> Text:
        it, names = self.it, [parameter.name for parameter in node.args]
        scope = Scope(it, outer.template, outer)
        scope.variables["varargs"] = it.seq(args.positional[len(names) :], "tuple")
        extra = {name: value for name, value in args.keywords.items() if name not in (*names, "caller", "self")}
        scope.variables["kwargs"] = it.record(**extra)
        if isinstance(node, nodes.Macro):
            scope.variables["caller"] = args.get(None, "caller", UNDEFINED)
        defaults = dict(zip(reversed(names), reversed(node.defaults), strict=False))

        def run() -> None:
            for index, name in enumerate(names):
                value = args.get(index, name, args.open or MISSING)
                if value is MISSING:
                    value = self.evaluate(defaults[name], scope) if name in defaults else UNDEFINED
                scope.variables[name] = value
            self._run(node.body, scope, page)

        return self._capture(run)

    # Loops

    def _rounds(self, node: nodes.For, source: Value, scope: Scope) -> list[Item]:
        it, rounds = self.it, []
        for when, value, many in it.items(source):
            it.steps += 1
            if many and isinstance(value, Unknown):
                when, value = when & it.truth(value), one_of(value)
            if node.test and not it.is_spent:
                trial = Scope(it, scope.template, scope)
                self._assign(node.target, value, trial)
                with it.filtering():
                    when &= self.holds(node.test, trial)
            if when is not FALSE:
                rounds.append(Item(when, value, many))
        return rounds

    def _loop(self, node: nodes.For, source: Value, outer: Scope, page: Page, depth: int) -> None:
        it = self.it
        rounds, entry, mark = self._rounds(node, source, outer), it.path, len(it.exits)
        earlier = list(accumulate((item.when for item in rounds), or_, initial=FALSE))
        later = list(accumulate((item.when for item in reversed(rounds)), or_, initial=FALSE))[::-1]
        doubtful = [index for index, item in enumerate(rounds) if item.many or item.when is not TRUE]
        uncounted = self.unknown("loop", "the items of the loop are known only at run time") if doubtful else None

        def recurse(_: Interpreter, args: Args) -> Value:
            return self._capture(lambda: self._loop(node, args.get(0), outer, page, depth + 1))

        def run(index: int) -> None:
            counts = _counts(rounds, index)
            if uncounted:
                known = ("index", "index0", "cycle") if index <= doubtful[0] and not rounds[index].many else ()
                counts = {
                    name: value if name in known else uncounted.derived(f".{name}", stable=False)
                    for name, value in counts.items()
                }
            if not rounds[index].many:
                counts |= {"first": boolean(~earlier[index]), "last": boolean(~later[index + 1])}
            loop = namespace(it, counts | {"depth": depth, "depth0": depth - 1, "__call__": Builtin("loop", recurse)})
            scope = Scope(it, outer.template, outer, loop=loop)
            self._assign(node.target, rounds[index].value, scope)
            self._run(node.body, scope, page)

        self._open_loops += 1
        with it.filtering():
            for index, item in enumerate(rounds):
                if it.is_spent:
                    self._print(it.text(self._too_long()))
                    break
                remaining, before = it.path, len(it.exits)
                it.under(item.when, partial(run, index))
                it.take_exits(before, "continue")
                it.rejoin(remaining, before)
        self._open_loops -= 1
        it.take_exits(mark, "break")
        it.rejoin(entry, mark)
        it.under(~earlier[-1], lambda: self._run(node.else_, Scope(it, outer.template, outer), page))


def _counts(rounds: list[Item], index: int) -> dict[str, Value]:
    """The attributes of `loop`, if every item is surely there."""
    length = len(rounds)
    return {
        "index": index + 1,
        "index0": index,
        "revindex": length - index,
        "revindex0": length - index - 1,
        "length": length,
        "first": index == 0,
        "last": index == length - 1,
        "previtem": rounds[index - 1].value if index else UNDEFINED,
        "nextitem": rounds[index + 1].value if index + 1 < length else UNDEFINED,
        "cycle": Builtin("cycle", lambda _, args: args.get(index % max(len(args.positional), 1), default=EMPTY)),
    }
