"""The middleware and backends of Deep Agents, which `create_agent` takes too. Checked against deepagents 0.7.32."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from toolint.evaluate.core import containers
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import MISSING, Args, Dict, Instance, Unknown, Value, last_name
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Condition, Kind, Text
from toolint.project.shipped import shipped
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.langchain.messages import SYSTEM_MESSAGE
from toolint.readers.frameworks.langchain.middleware import MIDDLEWARE, TOOL_EFFECTS, system_text

LIBRARY = Library("deepagents", distributions=["deepagents"])

FILESYSTEM = LIBRARY.cls("FilesystemMiddleware", base=MIDDLEWARE)
SUBAGENTS = LIBRARY.cls("SubAgentMiddleware", base=MIDDLEWARE)
_ASYNC_SUBAGENTS = LIBRARY.cls("AsyncSubAgentMiddleware", base=MIDDLEWARE)
_SKILLS = LIBRARY.cls("SkillsMiddleware", base=MIDDLEWARE)
_MEMORY = LIBRARY.cls("MemoryMiddleware", base=MIDDLEWARE)
_COMPACTION = LIBRARY.cls("SummarizationToolMiddleware create_summarization_tool_middleware", base=MIDDLEWARE)
_COMPOSITE = LIBRARY.cls("CompositeBackend", "default routes")
LIBRARY.cls(
    "SummarizationMiddleware create_summarization_middleware PatchToolCallsMiddleware RubricMiddleware "
    "UnsupportedContentMiddleware",
    base=MIDDLEWARE,
)
LIBRARY.function("SubAgent", "CompiledSubAgent", "AsyncSubAgent")(
    lambda it, args: it.apply(it.external("builtins.dict"), args)
)


@LIBRARY.function("append_to_system_message")
def _appended(it: Interpreter, args: Args) -> Value:
    given, text = args.get(0, "system_message"), it.text(args.get(1, "text"))
    before = system_text(it, it.each(given, lambda one: Text() if one is None else one))
    return it.call(SYSTEM_MESSAGE, before + Text.plain("\n\n") + text if before else text)


def facts() -> dict[str, Any]:
    return shipped(__file__, "tools.toml")


def field(it: Interpreter, spec: Dict, key: str, default: Value = None) -> Value:
    return containers.lookup(it, spec, Text.plain(key), default)


def offer(builder: RoleBuilder, name: str, when: Condition = TRUE) -> None:
    """A second tool of one name replaces the first, so it is offered once."""
    for earlier in builder.offers:
        if earlier.tool.name == name:
            when &= ~earlier.when
    builder.it.under(when, lambda: builder.builtin(name, **facts()["tools"][name]))


def _runs_commands(builder: RoleBuilder, backend: Value, depth: int = 0) -> Condition:
    it = builder.it

    def decide(one: Value) -> Value:
        if one is None:
            return False
        if depth < 4 and innermost(one):  # a factory, before 0.7
            return boolean(_runs_commands(builder, builder.call_back(one), depth + 1))
        if depth < 4 and isinstance(one, Instance) and one.is_a(_COMPOSITE):
            return boolean(_runs_commands(builder, it.attribute(one, "default"), depth + 1))
        kinds = _kinds(one)
        if not kinds.isdisjoint(facts()["shell_backends"].split()):
            return True
        if kinds and kinds <= set(facts()["plain_backends"].split()):
            return False
        return boolean(it.logic.test("backend runs commands", Kind.UNCLEAR, "its backend has a shell", "it has none"))

    return it.truth(it.each(backend, decide))


def _kinds(backend: Value) -> frozenset[str]:
    if isinstance(backend, Instance):
        return backend.cls.foreign_names if backend.cls else frozenset([backend.type_name.rpartition(".")[2]])
    return frozenset() if isinstance(backend, Unknown) else frozenset([last_name(backend)])


def add_file_tools(builder: RoleBuilder, backend: Value, only: Value = None) -> None:
    it = builder.it

    def is_kept(name: str) -> Condition:
        def decide(names: Value) -> Value:
            return names is None or it.is_string(names) or boolean(it.logic.contains(names, Text.plain(name)))

        with it.filtering():
            return it.truth(it.each(only, decide))

    own = backend.cls if isinstance(backend, Instance) else None
    cannot_delete = own and own.foreign_names == {"BackendProtocol"} and own.lookup("delete") is MISSING
    supported = {"execute": _runs_commands(builder, backend), "delete": FALSE if cannot_delete else TRUE}
    for name in facts()["file_tools"].split():
        offer(builder, name, is_kept(name) & supported.get(name, TRUE))


def add_async_tools(builder: RoleBuilder) -> None:
    for name in facts()["async_tools"].split():
        offer(builder, name)


def add_peers(builder: RoleBuilder, subagents: Value) -> None:
    """Their names are values of `subagent_type`."""
    it = builder.it
    specs: Iterable[Value] = (spec for item in it.items(subagents) for _, spec in it.options(item.value))
    builder.peers |= {it.string(field(it, spec, "name")) or "" for spec in specs if isinstance(spec, Dict)}
    builder.peers.add("general-purpose")


def _add_own_prompt(builder: RoleBuilder, entry: Instance, kind: str = "") -> None:
    if "system_prompt" in entry.attrs:
        builder.prompt(entry.attrs["system_prompt"])
    else:
        builder.framework_tokens += facts()["prompt_tokens"].get(kind, 0)


def _filesystem(builder: RoleBuilder, entry: Instance) -> None:
    add_file_tools(builder, entry.attrs.get("backend", entry.open), entry.attrs.get("tools", entry.open))
    _add_own_prompt(builder, entry)


def _subagents(builder: RoleBuilder, entry: Instance) -> None:
    offer(builder, "task")
    add_peers(builder, entry.attrs.get("subagents"))
    _add_own_prompt(builder, entry)


def _async_subagents(builder: RoleBuilder, entry: Instance) -> None:
    add_async_tools(builder)
    add_peers(builder, entry.attrs.get("async_subagents"))


def _skills(builder: RoleBuilder, entry: Instance) -> None:
    _add_own_prompt(builder, entry, "skills")
    builder.when(entry.attrs.get("tools"), lambda: builder.gap("reading a skill brings further tools", entry.span))


TOOL_EFFECTS[FILESYSTEM] = _filesystem
TOOL_EFFECTS[SUBAGENTS] = _subagents
TOOL_EFFECTS[_ASYNC_SUBAGENTS] = _async_subagents
TOOL_EFFECTS[_SKILLS] = _skills
TOOL_EFFECTS[_MEMORY] = lambda builder, entry: _add_own_prompt(builder, entry, "memory")
TOOL_EFFECTS[_COMPACTION] = lambda builder, _: offer(builder, "compact_conversation")
