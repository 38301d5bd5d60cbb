"""An agent of a library that we don't know, which is given its tools and its prompt one call at a time."""

from __future__ import annotations

from collections.abc import Iterator

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, ShapeHandler
from toolint.evaluate.core.values import MISSING, Args, Instance, Unknown, Value
from toolint.evaluate.python.construction import instantiate
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import Role
from toolint.readers.builder.any_tools import offer_any
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.wire.requests import PROMPT_FIELDS

LIBRARY = Library()
_SETTING = Library().cls("Setting", "agent")
_SETTERS = tuple(f"set_{field}" for field in ("tools", *sorted(PROMPT_FIELDS)))


def _noting(field: str) -> ShapeHandler:
    def note(it: Interpreter, callee: Unknown, args: Args) -> Value:
        instantiate(it, _SETTING, args.with_arguments([callee.owner], {field: containers.copy(it, args.get(0))}))
        return MISSING

    return note


for _name in _SETTERS:
    LIBRARY.shape(_name)(_noting("tools" if _name == "set_tools" else "prompt"))


def read(reading: Reading) -> Iterator[Role]:
    by_agent: dict[int, dict[str, Instance]] = {}
    for setting in reading.it.instances_of(_SETTING):
        by_agent.setdefault(id(setting.attrs["agent"]), {})["tools" if "tools" in setting.attrs else "prompt"] = setting
    for last in (each for each in by_agent.values() if each.keys() == {"tools", "prompt"}):
        with reading.at(last["tools"]):
            builder = RoleBuilder(reading, last["tools"], "request")
            builder.prompt(last["prompt"].attrs["prompt"])
            offer_any(builder, last["tools"].attrs["tools"])
            builder.gap("its library is unknown to us, and may add tools of its own", kind="outside")
            yield from builder.roles()


READER = Reader((LIBRARY,), _SETTERS, read)
