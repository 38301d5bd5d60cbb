"""What the marked lines of one function need from the code that calls it, and what they give that code."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property
from operator import attrgetter

from toolint.index.callers import Use
from toolint.index.marks import Mark
from toolint.index.scopes import Site, is_plain_type, parameters, receiver_of
from toolint.index.slices import Seed, Slice, Slicer, Wants, in_order, passed
from toolint.index.statements import arguments_of, own_parts, statements_of
from toolint.syntax.nodes import Def
from toolint.wire.requests import TEXT_FIELDS, TOOL_FIELDS

_SPARE_AFTER_TOOLS = 2  # callers above the last one that passes tools to a request


class Demands:
    def __init__(self, slicer: Slicer, site: Site, marks: Mapping[int, Mark]) -> None:
        self._slicer, self._site, self._receiver = slicer, site, receiver_of(site)
        self._marks = marks
        self.distance = min(mark.distance for mark in marks.values())
        self._spare = max(mark.spare for mark in marks.values())
        self._is_builder = any(mark.is_builder for mark in marks.values())
        self._tools = Slice(slicer, site).add(in_order(seed for mark in marks.values() for seed in mark.tools))
        self._texts = Slice(slicer, site).add(in_order(seed for mark in marks.values() for seed in mark.texts))
        self.has_own_tools = any(mark.tools for mark in marks.values()) and self._is_source(self._tools)
        for each in self._statements(lambda mark: mark.is_builder and mark.distance == 0):
            self._tools.add(map(Seed, [each] if isinstance(each, (Def, ast.ClassDef)) else own_parts(each)))
        self._has_tools = self.has_own_tools or any(mark.has_tools for mark in marks.values())
        self._has_prose = self._texts.has_prose or self._reads_a_global(self._texts)

    @property
    def is_sender(self) -> bool:
        """Whether it only sends the tools that it is handed."""
        return not self._has_tools and bool(self._handed)

    @cached_property
    def _handed(self) -> Wants:
        """The parameters that may hold the tools. A string, a number or a conversation only has a say in them."""
        plain = {each.arg for each in parameters(self._site.node) if is_plain_type(each.annotation)}
        return {
            name: keys and keys - TEXT_FIELDS
            for name, keys in self._tools.parameters.items()
            if name not in (self._receiver, *plain) and not {*(keys or [name])} <= TEXT_FIELDS
        }

    @property
    def attributes(self) -> set[str]:
        """Those of its parameters that the tools or texts of a request are read from."""
        flows = (self._tools, self._texts) if not self._is_builder and (self._has_tools or self.is_sender) else ()
        return {key for each in flows for keys in each.parameters.values() for key in keys or ()}

    @property
    def goes_on(self) -> bool:
        if self.is_sender:
            return True
        return self._spare > 0 and (self._has_tools or (bool(self._texts.parameters) and not self._has_prose))

    @property
    def needs_construction(self) -> bool:
        """For a method: whether it matters how its object was built."""
        flows = (self._tools, self._texts) if self._has_tools or not (self._has_prose or self.is_sender) else ()
        is_constructor = getattr(self._site.node, "name", "") == "__init__"
        return is_constructor or self._holds_object or any(self._receiver in each.parameters for each in flows)

    def has_some_own(self, tools: Iterable[Seed]) -> bool:
        """Whether any of these owes nothing to what the function is handed, and it is not plainly handed tools."""
        is_handed = any(
            not TOOL_FIELDS.isdisjoint({name, *(keys or ())})
            for name, keys in self._tools.parameters.items()
            if name != self._receiver
        )
        return not is_handed and any(
            self._is_source(Slice(self._slicer, self._site).add([each])) for each in in_order(tools)
        )

    def of_call(self, use: Use, distance: int) -> Mark:
        def given(wants: Wants) -> set[Seed]:
            return _given(
                passed(self._site, use.call, wants) if use.call and not use.handed else self._passed_on(use, wants)
            )

        tools = given(self._handed if self.is_sender else self._tools.parameters)
        has_texts = tools or self._has_tools or not self._has_prose
        made = self._made(distance, tools, given(self._texts.parameters if has_texts else {}))
        made.gives_object = self._returns_object
        if self.is_sender and tools and use.call:
            made.handovers.add(use.call)
            made.texts = made.texts or _arguments(use)
            made.kept = given({name: keys for name, keys in self._tools.parameters.items() if name == self._receiver})
        made.spare = made.spare if made.tools or made.texts or made.gives_object else 0
        return made

    def of_construction(self, use: Use, distance: int) -> Mark:
        tools = self._constructor_arguments(use, self._tools) if self._has_tools else set()
        made = self._made(distance, tools, _arguments(use))
        made.gives_object = self._holds_object or self._has_tools
        if use.call is None:  # a subclass is built elsewhere
            made.spare = self._spare
        return made

    def of_outer_variables(self) -> Mark:
        def read(found: Slice) -> set[Seed]:
            return {Seed(_name(variable), keys) for variable, keys in found.outer.items()}

        made = self._made(self.distance, read(self._tools), read(self._texts))
        made.spare, made.gives_object = self._spare, self._holds_object
        return made

    def _passed_on(self, use: Use, wants: Wants) -> Iterator[Seed]:
        """A helper that is handed a function passes it the arguments that follow, or the entries of one of them."""
        if use.call and use.handed:
            rest = use.call.args[use.call.args.index(use.handed) + 1 :] if use.handed in use.call.args else []
            yield from passed(self._site, ast.Call(use.handed, rest, use.call.keywords), wants)
            keys = frozenset(key for name, each in wants.items() if name != self._receiver for key in each or [name])
            yield from (Seed(each, keys) for each in use.call.args if keys and each is not use.handed)

    def _made(self, distance: int, tools: set[Seed], texts: set[Seed]) -> Mark:
        spare = max(self._spare - 1, _SPARE_AFTER_TOOLS if tools and not self._is_builder else 0)
        made = Mark(distance, spare, self._is_builder, has_tools=self._has_tools, tools=tools, texts=texts)
        made.converses = any(mark.converses for mark in self._marks.values())
        return made

    def _constructor_arguments(self, use: Use, found: Slice) -> set[Seed]:
        """Those that the object's part of a slice is made from."""
        cls = self._site.outer if self._receiver else self._site
        init = next((each for each in cls.node.body if isinstance(each, Def) and each.name == "__init__"), None)
        if use.call is None or init is None or not self._receiver:
            return _arguments(use)
        site = cls.inside(init)
        if init is not self._site.node:
            wanted = [
                Seed(_name(receiver_of(site)), keys)
                for name, keys in found.parameters.items()
                if name == self._receiver
            ]
            found = Slice(self._slicer, site).add(wanted)
        return _given(
            passed(site, use.call, {name: keys for name, keys in found.parameters.items() if name != receiver_of(site)})
        )

    def _statements(self, is_wanted: Callable[[Mark], bool]) -> list[ast.stmt]:
        body = statements_of(self._site.node)
        return [each for line, mark in self._marks.items() if is_wanted(mark) for each in body.on(line)[-1:]]

    @cached_property
    def _holds_object(self) -> bool:
        return any(not isinstance(each, ast.Expr) for each in self._statements(attrgetter("gives_object")))

    @cached_property
    def _returns_object(self) -> bool:
        result = self._slicer.of_result(self._site, None, 0) if self._holds_object else None
        return result is not None and not result.statements.keys().isdisjoint(
            self._statements(attrgetter("gives_object"))
        )

    def _is_source(self, tools: Slice) -> bool:
        """Whether the tools are more than what it is handed. A method that converts those may read its object too."""
        is_nested = any(isinstance(each, Def) for each in self._site.scopes[:-1])
        is_handed = tools.parameters.keys() - {self._receiver} or (is_nested and tools.outer)
        return not is_handed and tools.reaches_a_value

    def _reads_a_global(self, found: Slice) -> bool:
        index, file = self._slicer.index, self._site.file
        names = (f"{name}.{key}".rstrip(".") for name, keys in found.outer.items() for key in sorted(keys or [""]))
        made = (index.facts(each.file).top_level.get(each.name) for name in names for each in index.symbols(file, name))
        return any(each and each.kind == "variable" for each in made)


def _arguments(use: Use) -> set[Seed]:
    return _given(map(Seed, arguments_of(use.call) if use.call else ()))


def _given(seeds: Iterable[Seed]) -> set[Seed]:
    """Without such as `tools=None` and `tools=[]`."""
    return {each for each in seeds if not _is_empty(each.node)}


def _is_empty(node: ast.AST) -> bool:
    return not node.value if isinstance(node, ast.Constant) else isinstance(node, ast.List) and not node.elts


@cache
def _name(variable: str) -> ast.Name:
    return ast.Name(variable)
