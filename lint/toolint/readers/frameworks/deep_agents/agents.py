"""Deep Agents. Checked against deepagents 0.7.32."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import Args, Dict, Instance, Value, span_of
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, TRUE, Condition, Role, Text, Tool
from toolint.readers.builder.reading import Reading
from toolint.readers.builder.request_settings import read_request
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.catalogue import Reader
from toolint.readers.frameworks.deep_agents import middleware as deep
from toolint.readers.frameworks.deep_agents.middleware import FILESYSTEM, LIBRARY, SUBAGENTS, facts, field
from toolint.readers.frameworks.langchain.agents import LIBRARIES, add_output
from toolint.readers.frameworks.langchain.messages import MESSAGE, message_text
from toolint.readers.frameworks.langchain.middleware import apply_middleware
from toolint.readers.frameworks.langchain.tools import add_tool

_NAME = "deepagents"
_AGENT = LIBRARY.cls("create_deep_agent async_create_deep_agent", "model tools")
_PROFILE = LIBRARY.cls("HarnessProfile HarnessProfileConfig")
_REGISTRATION = Library().cls("Registration", "key profile")
LIBRARY.cls("GeneralPurposeSubagentProfile")
LIBRARY.function("register_harness_profile")(lambda it, args: it.apply(_REGISTRATION, args))
_AGENT.method("with_config", "with_retry")(lambda it, agent, args: agent)


@_AGENT.method("__init__")
def _init_agent(it: Interpreter, agent: Instance, args: Args) -> None:
    if "instructions" in agent.attrs:  # its name before 0.1
        agent.attrs["system_prompt"] = agent.attrs["instructions"]
    if len(args.positional) > 1 and it.is_string(args.positional[1]):
        agent.attrs |= {"model": None, "tools": args.positional[0], "system_prompt": args.positional[1]}


def read(reading: Reading) -> Iterator[Role]:
    for agent in reading.it.instances_of(_AGENT):
        with reading.at(agent):
            yield from _read_agent(RoleBuilder(reading, agent, _NAME, agent.attrs.get("name")))
    for entry in reading.it.instances_of(SUBAGENTS):
        with reading.at(entry):
            yield from _read_subagents(RoleBuilder(reading, entry, _NAME), _read_bare_subagent)


def _read_agent(builder: RoleBuilder) -> list[Role]:
    it, subagents = builder.it, builder.get("subagents")
    _add_prompt(builder, builder.get("system_prompt"))
    _add_defaults(builder, builder.get("middleware"), builder.get("backend"))
    profiles = _profiles(builder, builder.get("model"))
    settings = [it.attribute(profile, "general_purpose_subagent", None) for profile in profiles]
    is_alone = any(isinstance(each, Instance) and each.attrs.get("enabled") is False for each in settings)
    deep.offer(builder, "task", it.truth(subagents) if is_alone else TRUE)
    deep.add_peers(builder, subagents)
    for item in it.items(subagents):
        for when, spec in it.options(item.value):
            if isinstance(spec, Dict) and "graph_id" in spec.entries:
                it.under(item.when & when, lambda: deep.add_async_tools(builder))
            elif spec is not None and not isinstance(spec, Dict):
                builder.peers |= set(facts()["async_tools"].split())
                builder.gap("we don't know all of its subagents", span_of(spec))
    for kind, tokens in facts()["prompt_tokens"].items():
        builder.framework_tokens += tokens if it.truth(builder.get(kind)) is not FALSE else 0
    roles = _finish(builder, builder.get)
    return roles + _read_subagents(builder, _read_subagent)


def _add_prompt(builder: RoleBuilder, prompt: Value) -> None:
    def text(one: Value) -> Value:
        return message_text(builder.it, one) if isinstance(one, Instance) and one.is_a(MESSAGE) else one

    builder.prompt(builder.it.each(prompt, text))


def _add_defaults(builder: RoleBuilder, middleware: Value, backend: Value) -> None:
    """Middleware replaces the default of the same class name."""
    it, replaced = builder.it, FALSE
    for item in it.items(middleware):
        for when, entry in it.options(item.value):
            if isinstance(entry, Instance) and entry.is_a(FILESYSTEM) and _has_default_name(entry):
                replaced |= item.when & when
    it.under(~replaced, lambda: deep.add_file_tools(builder, backend))
    if not it.dependencies.is_at_least("deepagents", (0, 7, 0)):  # which dropped the default to-do list
        builder.peers.add("write_todos")


def _has_default_name(middleware: Instance) -> bool:
    return middleware.type_name.rpartition(".")[2] == "FilesystemMiddleware"


def _profiles(builder: RoleBuilder, model: Value) -> list[Instance]:
    """The project's own profiles that certainly apply. One that only may, and brings tools, is a Gap."""
    it, found = builder.it, []
    provider, _, name = (read_request(it, model, None, ())[0] or "").rpartition(":")
    for registration in it.instances_of(_REGISTRATION):
        key, profile = it.string(registration.attrs.get("key")), it.settle(registration.attrs.get("profile"))
        is_known = isinstance(profile, Instance) and profile.is_a(_PROFILE) and not profile.open
        applies = key in (provider, f"{provider}:{name}") or (not provider and (key or "").endswith(f":{name}"))
        if applies and is_known and isinstance(profile, Instance) and it.path.implies(registration.born):
            found.append(profile)
        elif (applies or not key or not provider) and (
            not is_known or it.truth(it.attribute(profile, "extra_middleware", None)) is not FALSE
        ):
            builder.gap("a harness profile may bring tools of its own", registration.span)
    return found


def _finish(builder: RoleBuilder, get: Callable[[str], Value]) -> list[Role]:
    """Adds the user's tools, and what the middleware and the model's profiles make of them."""
    it, model, mark = builder.it, get("model"), len(builder.offers)
    builder.each(get("tools"), lambda tool: add_tool(builder, tool))
    add_output(builder, get("response_format"))
    profiles, middleware = _profiles(builder, model), it.seq()
    containers.extend(it, middleware, get("middleware"))
    for profile in profiles:
        extra = it.attribute(profile, "extra_middleware", None)
        containers.extend(it, middleware, builder.call_back(extra) if innermost(extra) else extra)
        for name in ("base_system_prompt", "system_prompt_suffix"):
            builder.prompt(it.attribute(profile, name, None))
    own = builder.offers[mark:]
    apply_middleware(builder, middleware)
    builtin = facts()["profiles"].get((read_request(it, model, None, ())[0] or "").rpartition(":")[2], {})
    builder.framework_tokens += builtin.get("tokens", 0)
    if builtin.get("has_todos") and all(offer.tool.name != "write_todos" for offer in builder.offers):
        builder.builtin("write_todos", "todos*")
    for offer in own:  # the user's tool replaces a built-in of its name
        with it.on_path(offer.when):
            builder.filtered(0, _unless_builtin([] if offer.tool.builtin else [offer.tool.name]))
    for profile in profiles:
        excluded = it.attribute(profile, "excluded_tools", it.seq())
        builder.filtered(0, partial(_is_not_among, it, excluded))
    if builder.subject.open:
        builder.unresolved(builder.subject.open)
    builder.sent_with(None)
    return list(builder.roles(model=model))


def _is_not_among(it: Interpreter, names: Value, tool: Tool) -> Condition:
    return ~it.logic.contains(names, Text.plain(tool.name))


def _unless_builtin(names: list[str]) -> Callable[[Tool], Condition]:
    return lambda tool: FALSE if tool.builtin and tool.name in names else TRUE


def _read_subagents(
    parent: RoleBuilder, read_one: Callable[[RoleBuilder, Dict, RoleBuilder], list[Role]]
) -> list[Role]:
    it, roles = parent.it, []
    for item in it.items(parent.get("subagents")):
        for when, spec in it.options(item.value):
            path = it.path & item.when & when
            is_inline = isinstance(spec, Dict) and spec.entries.keys().isdisjoint(("graph_id", "runnable", "graph"))
            if is_inline and isinstance(spec, Dict) and path is not FALSE:
                with it.on_path(path):
                    roles += read_one(parent.subagent(spec, field(it, spec, "name")), spec, parent)
    return roles


def _read_subagent(builder: RoleBuilder, spec: Dict, parent: RoleBuilder) -> list[Role]:
    it, middleware = builder.it, builder.it.seq()
    if it.string(field(it, spec, "mode")) == "fork":
        _add_prompt(builder, parent.get("system_prompt"))
        containers.extend(it, middleware, parent.get("middleware"))
        deep.offer(builder, "task")
        builder.peers |= parent.peers
        builder.gap("a fork takes over its parent's conversation, and what it is sent is not known")
    containers.extend(it, middleware, field(it, spec, "middleware"))
    _add_prompt(builder, field(it, spec, "system_prompt", field(it, spec, "prompt")))
    _add_defaults(builder, middleware, parent.get("backend"))
    builder.framework_tokens += facts()["prompt_tokens"]["skills"] if "skills" in spec.entries else 0

    def get(name: str) -> Value:
        inherited = parent.get(name) if name in ("model", "tools") else None
        return middleware if name == "middleware" else field(it, spec, name, inherited)

    return _finish(builder, get)


def _read_bare_subagent(builder: RoleBuilder, spec: Dict, parent: RoleBuilder) -> list[Role]:
    """A SubAgentMiddleware that is built by hand adds no file tools. The `default_` arguments are from before 0.7."""
    it, middleware = builder.it, builder.it.seq()
    _add_prompt(builder, field(it, spec, "system_prompt"))
    builder.each(field(it, spec, "tools", parent.get("default_tools")), lambda tool: add_tool(builder, tool))
    add_output(builder, field(it, spec, "response_format"))
    for more in (parent.get("default_middleware"), field(it, spec, "middleware")):
        containers.extend(it, middleware, more)
    apply_middleware(builder, middleware)
    return list(builder.roles(model=field(it, spec, "model", parent.get("default_model"))))


READER = Reader(
    (LIBRARY, *LIBRARIES),
    ("create_deep_agent", "async_create_deep_agent", "SubAgentMiddleware"),
    read,
)
