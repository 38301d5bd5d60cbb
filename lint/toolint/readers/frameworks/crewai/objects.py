"""CrewAI's objects on the heap: tools, agents, tasks, and the `@CrewBase` class that joins them to YAML files."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Callable
from functools import partial

from toolint.evaluate.core import containers, disk
from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.disk import virtual_path
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.state import Slot
from toolint.evaluate.core.values import (
    MISSING,
    Args,
    Bound,
    Builtin,
    Class,
    Descriptor,
    Dict,
    External,
    FilePath,
    Function,
    Instance,
    Item,
    Unknown,
    Value,
)
from toolint.evaluate.python.construction import initialise
from toolint.evaluate.python.interpreter import Interpreter
from toolint.evaluate.python.stdlib.data import copy_instance, load_file
from toolint.model import Text
from toolint.project.files import parent
from toolint.readers.builder import docstrings
from toolint.readers.builder.heap_tools import ANY_ERROR, TOOL, TOOL_SCHEMA, Style, or_else, set_function
from toolint.readers.builder.tools import decorator, make_tool

LIBRARY = Library("crewai", "crewai_tools", distributions=["crewai", "crewai-tools"])
_MAX_NAME = 64
_SWITCHES = (
    "allow_delegation", "allow_code_execution", "multimodal", "memory", "artifacts", "skills", "mcps", "apps",
    "from_repository", "input_files",
)  # fmt: skip
_AGENT_KEYS = "role goal backstory system_template prompt_template tools llm max_tokens"
_TASK_KEYS = "name description expected_output agent tools output_json output_pydantic response_model"


def wire_name(name: str) -> str:
    """The name under which the model sees a tool. A call is cleaned in the same way before it is looked up."""
    folded = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    split = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", folded)
    clean = "_".join(re.findall(r"[a-z0-9]+", re.sub("['\"]", "", split.lower())))
    clean = f"_{clean}" if clean[:1].isdigit() else clean
    if len(clean) <= _MAX_NAME:
        return clean
    return f"{clean[: _MAX_NAME - 9].rstrip('_')}_{hashlib.sha256(clean.encode()).hexdigest()[:8]}"


STYLE = Style(describe=docstrings.raw, all_required=True, forwards=ANY_ERROR, rename=wire_name)

AGENT = LIBRARY.cls("Agent LiteAgent", is_role=True)
TASK = LIBRARY.cls("Task ConditionalTask")
CREW = LIBRARY.cls("Crew", lists="agents tasks")
TOOL_CLASS = LIBRARY.cls("BaseTool Tool CrewStructuredTool", base=TOOL)
MCP_SERVER = LIBRARY.cls("MCPServerAdapter", "serverparams")
RUN = Library().cls("Run", "target inputs input_files")  # notes that a crew or a lone agent is started
IS_FILTERED = Slot(False)  # of an MCP server: only some of its tools are taken
UNREAD_CONFIG = Slot[Unknown | None](None)  # of an agent or a task: a `config=` that we could not follow

LIBRARY.names |= {f"Process.{name}": Text.plain(name) for name in ("sequential", "hierarchical")}
# This `tool` only marks a method of a `@CrewBase` class, as `agent`, `task` and `llm` do.
LIBRARY.names |= dict.fromkeys(("project.tool", "annotations.tool"), External("crewai.project.tool"))
LIBRARY.function("tool")(decorator(lambda it, function, args: make_tool(it, function, STYLE, args.get(0))))
MCP_SERVER.getter("tools")(lambda _, server: server)
MCP_SERVER.method("__enter__")(lambda _, server, __: server)
MCP_SERVER.method("__iter__")(lambda it, server, _: it.seq([server]))


@MCP_SERVER.method("filter_by_names")
def _filter_by_names(it: Interpreter, server: Instance, args: Args) -> Value:
    filtered = copy_instance(it, server, {})
    IS_FILTERED.set(filtered, True)
    return filtered


def complete_tool(it: Interpreter, tool: Instance) -> None:
    """Takes the function and the schema from the attributes of a tool object, as they are now."""
    own = tool.cls.lookup("_run") if tool.cls else MISSING
    function = tool.attrs.get("func") if own is MISSING else it.attribute(tool, "_run")
    set_function(tool, function, STYLE)
    TOOL_SCHEMA.set(tool, it.attribute(tool, "args_schema", None))


TOOL_CLASS.method("__init__")(lambda it, tool, _: complete_tool(it, tool))
TOOL_CLASS.method("to_structured_tool")(lambda _, tool, __: tool)
TOOL_CLASS.static("from_langchain")(lambda _, args: args.get(0, "tool"))


@TOOL_CLASS.static("from_function")
def _from_function(it: Interpreter, args: Args) -> Value:
    made = make_tool(it, args.get(0, "func"), STYLE, args.get(1, "name", args.open), args.get(2, "description"))
    TOOL_SCHEMA.set(made, args.get(4, "args_schema"))
    return made


def _apply_config(it: Interpreter, made: Instance, keys: str) -> None:
    """An entry of `config=` counts wherever the argument of its name is None."""
    config = made.attrs.get("config")

    def setting(key: str) -> Value:
        def look_up(table: Value) -> Value:
            if isinstance(table, Unknown) and key in _SWITCHES:  # one Gap says more than a guess at each
                UNREAD_CONFIG.set(made, table)
                return None
            return None if table is None else it.call(it.attribute(table, "get"), Text.plain(key))

        return it.each(config, look_up)

    for key in (*keys.split(), *_SWITCHES) if config is not None else ():
        value = or_else(it, it.attribute(made, key, None), partial(setting, key))
        if value is not None:
            made.attrs[key] = value
    made.attrs["tools"] = or_else(it, it.attribute(made, "tools", None), it.seq)


AGENT.method("__init__")(lambda it, agent, _: _apply_config(it, agent, _AGENT_KEYS))


@TASK.method("__init__")
def _init_task(it: Interpreter, task: Instance, args: Args) -> None:
    _apply_config(it, task, _TASK_KEYS)
    own, inherited = task.attrs["tools"], it.attribute(it.attribute(task, "agent", None), "tools", None)
    task.attrs["tools"] = merge(it.narrow(it.truth(own) | ~it.truth(inherited)), own, inherited)


def _start(it: Interpreter, target: Instance, args: Args) -> Value:
    it.call(RUN, target, args.get(0, "inputs") if target.is_a(CREW) else None, args.get(None, "input_files"))
    return it.unknown("result", "it is the result of a run")


for _model in (AGENT, CREW):
    _model.method("kickoff", "kickoff_async", "akickoff", "kickoff_for_each", "kickoff_for_each_async")(_start)


@LIBRARY.function("CrewBase")
def _crew_base(it: Interpreter, args: Args) -> Value:
    cls = args.get(0)
    if not isinstance(cls, Class):
        return cls
    own_init = cls.lookup("__init__")

    def init(it: Interpreter, args: Args) -> None:
        made = args.get(0)
        if not isinstance(made, Instance):
            return
        if own_init is MISSING:
            initialise(it, made, args.without_first())
        else:
            it.apply(own_init, args)
        with it.unconditionally(cls.module.env):
            it.stand_at(cls)
            _configure(it, made, made.cls or cls)

    cls.attrs["__init__"] = Builtin("__init__", init)
    for kind in ("agent", "task"):
        if not isinstance(cls.lookup(f"{kind}s"), Function):
            cls.attrs[f"{kind}s"] = Descriptor("cached_property", Builtin(kind, _collector(kind)))
    return cls


def _marked(cls: Class, mark: str) -> dict[str, Function]:
    """The methods under a decorator such as `@agent`. Each builds its object once."""
    members = {name: member for base in reversed(cls.mro) for name, member in base.attrs.items()}
    marked = {name: one for name, one in members.items() if isinstance(one, Function) and mark in one.decorators}
    for method in marked.values():
        method.memo = method.memo or {}
    return marked


def _collector(kind: str) -> Callable[[Interpreter, Args], Value]:
    def collect(it: Interpreter, args: Args) -> Value:
        made = args.get(0)
        if not isinstance(made, Instance) or made.cls is None:
            return it.unknown(f"{kind}s")
        with it.unconditionally():
            found = it.seq(it.call(Bound(method, made)) for method in _marked(made.cls, kind).values())
        made.attrs[f"{kind}s"] = found
        return found

    return collect


def _configure(it: Interpreter, made: Instance, cls: Class) -> None:
    """Loads both YAML files, and puts in the place of each method's name what that method builds."""
    methods = {mark: _marked(cls, mark) for mark in ("agent", "task", "tool", "llm", "crew")}

    def built(mark: str, name: Value) -> Value:
        spelt = it.string(name)
        if spelt in methods[mark]:
            return it.call(Bound(methods[mark][spelt], made))
        return name if spelt is None or mark == "llm" else it.unknown(spelt, f"there is no `@{mark}` method `{spelt}`")

    def resolve(entry: Dict) -> None:
        for key in filter(entry.entries.__contains__, ("tools", "agent", "llm")):
            value = entry.entries[key].value
            if key != "tools":
                value = built(str(key), value)
            elif value is not None:
                value = containers.collect(it, [Item(i.when, built("tool", i.value), i.many) for i in it.items(value)])
            containers.store(it, entry, entry.entries[key].key, value)

    made.attrs["get_mcp_tools"] = Builtin(
        "get_mcp_tools", lambda it, _: it.seq([it.call(MCP_SERVER)] if _has_servers(it, made) else [])
    )
    tables = []
    for kind in ("agents", "tasks"):
        made.attrs.pop(kind, None)
        tables.append(_load(it, cls, kind))
        made.attrs[f"{kind}_config"] = tables[-1]
    for table in (option for each in tables for _, option in it.options(each) if isinstance(option, Dict)):
        for entry in list(table.entries.values()):
            if isinstance(entry.value, Dict):
                resolve(entry.value)


def _has_servers(it: Interpreter, made: Instance) -> bool:
    return it.attribute(made, "mcp_server_params", None) is not None


def _load(it: Interpreter, cls: Class, kind: str) -> Value:
    def load(path: Value) -> Value:
        if not (it.is_string(path) or isinstance(path, FilePath)):
            return path
        return load_file(it, disk.join_paths(it, [virtual_path(parent(cls.module.file)), path]), "yaml.safe_load")

    declared = cls.lookup(f"{kind}_config")
    return it.each(Text.plain(f"config/{kind}.yaml") if declared is MISSING else declared, load)
