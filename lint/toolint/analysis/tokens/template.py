"""A Hugging Face chat template, rendered as transformers renders it. It is untrusted, so it runs in a sandbox."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cached_property
from typing import Any, NoReturn

from jinja2 import nodes
from jinja2.exceptions import SecurityError
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from toolint.analysis.tokens.first_request import Message
from toolint.analysis.tokens.notations import NOTATIONS, Function, wrapped
from toolint.analysis.tokens.request_counters import Count, Refused
from toolint.project.limits import MAX_ITEMS, MAX_TEXT_CHARACTERS

_TODAY = datetime(2026, 1, 15)  # fixed, so that a count is the same every day
_MAX_STEPS = 500_000  # turns of loops, and calls, in one rendering
_GREETING = ({"role": "user", "content": "Hello"},)
_PROBE = {"name": "toolint_probe", "description": "Probe.", "parameters": {"type": "object", "properties": {}}}


class _Generation(Extension):
    """`{% generation %}` only marks text for training."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> list[nodes.Node]:
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


class _Sandbox(ImmutableSandboxedEnvironment):
    """Also bounds the work, which Jinja's own sandbox does not."""

    intercepted_binops = frozenset({"*", "**"})
    steps = 0

    def step(self) -> None:
        self.steps += 1
        if self.steps > _MAX_STEPS:
            raise SecurityError("it runs for too long")

    def stepped(self, items: Iterable[object]) -> Iterator[object]:
        for item in items:
            self.step()
            yield item

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self.step()
        return super().call(context, function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [abs(each) if isinstance(each, (int, float)) else len(each) for each in (left, right)]
        if sizes[0] * sizes[1] > (MAX_ITEMS if operator == "**" else MAX_TEXT_CHARACTERS):
            raise SecurityError("it builds too large a value")
        return super().call_binop(context, operator, left, right)


class ChatTemplate:
    def __init__(self, source: str, special_tokens: Mapping[str, str]) -> None:
        """Raises Refused when it can't render the plainest of requests."""
        sandbox = _Sandbox(trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols])
        sandbox.filters.update(tojson=_to_json, stepped=sandbox.stepped)
        sandbox.globals.update(special_tokens, raise_exception=_refuse, strftime_now=_TODAY.strftime)
        self._sandbox = sandbox
        try:
            tree = sandbox.parse(source)
            for loop in list(tree.find_all(nodes.For)):
                loop.iter = nodes.Filter(loop.iter, "stepped", [], [], None, None, lineno=loop.lineno)
            self._template = sandbox.from_string(tree.set_environment(sandbox))  # type: ignore[arg-type]
        except Exception as error:
            raise Refused(str(error)) from error
        self.render(_GREETING, (), {})

    @cached_property
    def drops_tools(self) -> bool:
        try:
            return "toolint_probe" not in self.render(_GREETING, [_PROBE], {})
        except Refused:
            return False

    def render(self, messages: Sequence[Message], functions: Sequence[Function], variables: Mapping[str, Any]) -> str:
        self._sandbox.steps = 0
        tools = [wrapped(function) for function in functions] or None
        given = {**variables, "messages": list(messages), "tools": tools, "add_generation_prompt": True}
        parts, size = [], 0
        try:
            for part in self._template.generate(given):
                parts.append(part)
                if (size := size + len(part)) > 4 * MAX_TEXT_CHARACTERS:
                    raise SecurityError("it writes too much")
        except Exception as error:  # a template is a program, and can raise anything
            raise Refused(str(error) or type(error).__name__) from error
        return "".join(parts)


class TemplateCounter:
    def __init__(self, template: ChatTemplate, count: Count, variables: Mapping[str, Any]) -> None:
        self._template = template
        self._count = count
        self._variables = variables

    def text(self, text: str) -> int:
        return self._count(text)

    def tool(self, function: Function) -> int:
        if self._template.drops_tools:
            return self.text(NOTATIONS["JSON lines"](function))
        return self.request(_GREETING, [_PROBE, function]) - self._probe_alone

    def request(self, messages: Sequence[Message], functions: Sequence[Function]) -> int:
        if all(message["role"] == "system" for message in messages):  # many templates insist on a user's turn
            messages = [*messages, {"role": "user", "content": ""}]
        return self.text(self._template.render(messages, functions, self._variables))

    @cached_property
    def _probe_alone(self) -> int:
        return self.request(_GREETING, [_PROBE])


def _to_json(value: object, ensure_ascii: bool = False, **options: Any) -> str:
    """Jinja's own sorts the keys and escapes all but ASCII."""
    return json.dumps(value, ensure_ascii=ensure_ascii, **options)


def _refuse(message: str) -> NoReturn:
    raise Refused(message)
