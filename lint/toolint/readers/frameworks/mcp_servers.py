"""MCP servers that register functions: `fastmcp` 2 to 4, and the `mcp` SDK's FastMCP (1.x) and MCPServer (2.x)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from toolint.evaluate import containers
from toolint.evaluate.interpreter import Interpreter
from toolint.evaluate.library import Library
from toolint.evaluate.values import MISSING, Args, Dict, Instance, Seq, Unknown, Value, last_name
from toolint.model import FALSE, TRUE, Condition, Exposure, Role, Text, any_of
from toolint.project.documents import rendered
from toolint.readers.catalogue import Reader
from toolint.readers.kit import docstrings
from toolint.readers.kit.draft import Draft
from toolint.readers.kit.reading import Reading
from toolint.readers.kit.tools import ANY_ERROR, TOOL, Style, decorator, make_tool, or_else, schema_of

FASTMCP = Library("fastmcp", distributions=["fastmcp"])
SDK = Library("mcp", distributions=["mcp"])

_SDK_1 = Style(describe=docstrings.raw, dropped_types=("Context",), forwards=ANY_ERROR)
_SDK_2 = replace(_SDK_1, forwards=("ToolError",))
_FASTMCP = Style(
    describe=docstrings.before_sections_if_it_has_arguments,
    argument_texts=("annotated", "field", "docstring"),
    dropped_types=("Context", "Depends", "CurrentContext", "CurrentFastMCP", "CurrentAccessToken", "Progress"),
    closed=True,
    forwards=ANY_ERROR,
)
_ADDED_BY_TRANSFORM = {
    "ResourcesAsTools": {"list_resources": "", "read_resource": "uri*"},
    "PromptsAsTools": {"list_prompts": "", "get_prompt": "name* arguments"},
}
_SEARCH_TRANSFORMS = {"BM25SearchTransform": "query*", "RegexSearchTransform": "pattern*"}

_STATE = "<tools> <prompts> <mounts> <switches> tools transforms providers middleware"
SERVER = Library().cls("Server", "name instructions", lists=_STATE, is_role=True)
_FAST_SERVER = FASTMCP.cls("FastMCP", base=SERVER, defaults={"<style>": _FASTMCP})
SDK.cls("FastMCP", base=SERVER, defaults={"<style>": _SDK_1})
SDK.cls("MCPServer", "name title description instructions", base=SERVER, defaults={"<style>": _SDK_2})
_FAST_TOOL = FASTMCP.cls("Tool FunctionTool", base=TOOL)
_SDK_TOOL = SDK.cls("tools.Tool base.Tool", base=TOOL)
# Tools registered on an object that we lost track of.
_STRAY = SDK.cls("<stray>", lists="<tools>")


def _style(it: Interpreter, server: Value) -> Style:
    style = it.attribute(server, "<style>", None)
    if not isinstance(style, Style):
        return _SDK_1
    masks = it.truth(it.attribute(server, "mask_error_details", False)) is TRUE
    return replace(style, forwards=("ToolError",)) if masks else style


def _new_tool(it: Interpreter, function: Value, args: Args, style: Style) -> Instance:
    hidden = [it.string(item.value) or "" for item in it.items(args.get(None, "exclude_args"))]
    name = args.get(0, "name", args.open.derived("['name']") if args.open else None)
    made = make_tool(it, function, replace(style, dropped_names=tuple(hidden)), name, args.get(None, "description"))
    made.attrs |= {
        "fn": function,
        "tags": args.get(None, "tags") or it.seq(),
        "enabled": args.get(None, "enabled", True),
    }
    return made


def _keep(it: Interpreter, server: Instance, where: str, value: Value) -> None:
    kept = server.attrs.setdefault(where, it.seq())
    it.touch(server)
    if isinstance(kept, Seq):
        containers.append(it, kept, value)


@SERVER.method("tool")
def _tool(it: Interpreter, server: Instance, args: Args) -> Value:
    def register(it: Interpreter, function: Value, args: Args) -> Value:
        _keep(it, server, "<tools>", _new_tool(it, function, args, _style(it, server)))
        return function

    if "name_or_fn" in args.keywords:
        args = args.after(args.keywords["name_or_fn"])
    return decorator(register)(it, args)


@SERVER.method("add_tool")
def _add_tool(it: Interpreter, server: Instance, args: Args) -> Value:
    def add(tool: Value) -> Value:
        if (marked := getattr(getattr(tool, "function", tool), "attrs", {}).get("<options>")) is not None:
            tool = _new_tool(it, tool, marked, _style(it, server))
        elif not isinstance(tool, Unknown) and not (isinstance(tool, Instance) and tool.is_a(TOOL)):
            rest = Args(args.positional[1:], args.keywords, args.span, args.open)
            tool = _new_tool(it, tool, rest, _style(it, server))
        elif isinstance(tool, Unknown) and it.string(args.get(1, "name")):
            tool = _new_tool(it, tool, Args(args.positional[1:], args.keywords, args.span), _style(it, server))
        _keep(it, server, "<tools>", tool)
        return tool

    return it.each(args.get(0, "fn", args.get(None, "tool")), add)


@SERVER.method("prompt")
def _prompt(it: Interpreter, server: Instance, args: Args) -> Value:
    def register(it: Interpreter, function: Value, args: Args) -> Value:
        _keep(it, server, "<prompts>", function)
        return function

    return decorator(register)(it, args)


@SERVER.method("mount", "import_server")
def _mount(it: Interpreter, server: Instance, args: Args) -> None:
    first, second = args.get(0, "server"), args.get(1, "namespace", args.get(None, "prefix"))
    child, prefix = (second, first) if it.is_string(first) else (first, second)  # before 2.9 the prefix came first
    _keep(it, server, "<mounts>", it.record(child=child, prefix=prefix, names=args.get(None, "tool_names")))


def _switch(kind: str) -> None:
    @SERVER.method(kind)
    def switch(it: Interpreter, server: Instance, args: Args) -> Value:
        names = it.seq([args.get(0, "name")]) if kind == "remove_tool" else args.get(None, "names")
        unclear = any(name in args.keywords for name in ("keys", "version"))
        rule = it.record(on=kind == "enable", names=names, tags=args.get(None, "tags"), only=args.get(None, "only"))
        if not unclear:
            _keep(it, server, "<switches>", rule)
        return server


for _kind in ("enable", "disable", "remove_tool"):
    _switch(_kind)
for _method, _list in {
    "add_transform": "transforms",
    "add_provider": "providers",
    "add_middleware": "middleware",
}.items():
    SERVER.method(_method)(lambda it, server, args, where=_list: _keep(it, server, where, args.get(0)))  # type: ignore[misc]
SERVER.method("add_tool_transformation")(lambda it, server, args: _keep(it, server, "transforms", args.get(1)))
SERVER.getter("local_provider", "_tool_manager")(lambda _, server: server)


@_FAST_SERVER.static("as_proxy", "from_openapi", "from_fastapi")
@FASTMCP.function("create_proxy")
def _generated_server(it: Interpreter, args: Args) -> Value:
    source = it.unknown("backend", "its tools come from another server or an API description at run time")
    return it.call(_FAST_SERVER, **{**args.keywords, "providers": it.seq([source])})


def _rest(args: Args) -> Args:
    return Args(args.positional[1:], args.keywords, args.span, args.open)


_FAST_TOOL.static("from_function")(lambda it, args: _new_tool(it, args.get(0, "fn"), _rest(args), _FASTMCP))
_SDK_TOOL.static("from_function")(lambda it, args: _new_tool(it, args.get(0, "fn"), _rest(args), _SDK_1))


@_FAST_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    function = it.attribute(tool, "run") if tool.cls else tool.attrs.get("fn")
    tool.attrs |= {"<function>": function, "<style>": _FASTMCP, "<schema>": it.attribute(tool, "parameters", None)}


@FASTMCP.function("tools.tool", "function_tool.tool")
@decorator
def _standalone_tool(it: Interpreter, function: Value, args: Args) -> Value:
    it.set_attribute(function, "<options>", args)
    return function


@_FAST_TOOL.static("from_tool")
@FASTMCP.function("TransformedTool.from_tool")
def _from_tool(it: Interpreter, args: Args) -> Value:
    def transform(original: Value) -> Value:
        if not isinstance(original, Unknown) and not (isinstance(original, Instance) and original.is_a(TOOL)):
            original = _new_tool(it, original, Args([], {}, args.span), _FASTMCP)
        name = or_else(it, args.get(1, "name"), lambda: it.attribute(original, "name"))
        description = or_else(it, args.get(None, "description"), lambda: it.attribute(original, "description"))
        function = original.attrs.get("<function>") if isinstance(original, Instance) else original
        made = make_tool(it, function, _FASTMCP, name, description or Text())
        if isinstance(original, Instance) and args.get(None, "transform_fn") is None:
            made.attrs["<schema>"] = _transformed(
                it, schema_of(it, original, _FASTMCP), args.get(None, "transform_args")
            )
        else:
            made.attrs["<schema>"] = it.unknown("schema")
        return made

    return it.each(args.get(0, "tool"), transform)


def _transformed(it: Interpreter, schema: Any, changes: Value) -> Any:
    if not isinstance(schema, dict) or not isinstance(changes, Dict):
        return schema
    properties, required = dict(schema.get("properties", {})), list(schema.get("required", ()))
    for old, entry in changes.entries.items():
        change = entry.value.attrs if isinstance(entry.value, Instance) else {}
        part, was_required = dict(properties.pop(old, {})), old in required
        required = [name for name in required if name != old]
        if "description" in change:
            part["description"] = rendered(it.text(change["description"]))
        if it.truth(change.get("hide")) is not TRUE:
            properties[new := it.string(change.get("name")) or old] = part
            required += [new] if was_required and "default" not in change else []
    return schema | {"properties": properties, "required": required}


@SDK.shape("tool", "add_tool")
@FASTMCP.shape("tool", "add_tool")
def _stray_tool(it: Interpreter, callee: Unknown, args: Args) -> Value:
    receiver = last_name(callee.owner).lower()
    if it.probe or not any(word in receiver for word in ("mcp", "server", "app")):
        return MISSING
    holder = it.call(_STRAY)
    assert isinstance(holder, Instance)
    return (_tool if callee.attribute == "tool" else _add_tool)(it, holder, args)


def read(reading: Reading) -> Iterator[Role]:
    it = reading.it
    servers = it.instances_of(SERVER)
    mounted = {child for server in servers for child in _mounted(it, server)}
    for server in servers:
        if server not in mounted:
            with reading.at(server):
                yield from _read_server(Draft(reading, server, "mcp", it.attribute(server, "name", None)))


def _mounted(it: Interpreter, server: Instance) -> Iterator[Value]:
    for item in it.items(server.attrs.get("<mounts>")):
        if isinstance(item.value, Dict):
            yield from (child for _, child in it.options(item.value.entries["child"].value) if child is not server)


def _read_server(draft: Draft) -> list[Role]:
    it = draft.it
    draft.settings["is_server"] = True
    draft.prompt(draft.get("instructions"))
    _add_tools(draft, draft.subject)
    # We can't tell which server these belong to, so each is given the benefit of the doubt.
    known = {offer.tool.name for offer in draft.offers}
    for holder in it.instances_of(_STRAY):
        for item in it.items(holder.attrs["<tools>"]):
            name = it.string(it.attribute(item.value, "name"))
            if name is None:
                draft.gap("a tool whose name we don't know is registered here", holder.span)
            elif name not in known and isinstance(item.value, Instance):
                known.add(name)
                draft.tool(item.value)
    for unknown in it.blind_imports:
        draft.unresolved(unknown)
    return list(draft.roles())


def _add_tools(draft: Draft, server: Instance) -> None:
    it, mark = draft.it, len(draft.offers)
    if server.escaped:
        draft.unresolved(server.escaped)

    def add(tool: Value) -> None:
        tool = tool if isinstance(tool, Instance) and tool.is_a(TOOL) else draft.reading.wrap(tool, _style(it, server))
        it.under(_is_enabled(it, server, tool), lambda: draft.tool(tool))

    draft.each(server.attrs.get("<tools>"), add)
    draft.each(server.attrs.get("tools"), add)
    draft.each(server.attrs.get("<mounts>"), lambda mount: _add_mount(draft, server, mount))
    draft.each(server.attrs.get("providers"), draft.unresolved)
    draft.each(server.attrs.get("transforms"), lambda transform: _apply_transform(draft, mark, transform))
    for item in it.items(server.attrs.get("middleware")):
        if isinstance(item.value, Instance) and "ToolInjection" in item.value.type_name:
            draft.unresolved(item.value)
    for when, function, _ in it.items(server.attrs.get("<prompts>")):
        for outcome in draft.reading.trial(function).outcomes:
            for text in outcome.texts if outcome.raised is None else ():
                draft.add_prompt(text.only_when(when), "occasional")


def _is_enabled(it: Interpreter, server: Instance, tool: Instance, name: Value = None) -> Condition:
    def has_tag(wanted: Value) -> Condition:
        return any_of(i.when & it.logic.contains(wanted, i.value) for i in it.items(tool.attrs.get("tags")))

    enabled = it.truth(tool.attrs.get("enabled", True)) & ~has_tag(server.attrs.get("exclude_tags"))
    enabled &= it.logic.is_none(server.attrs.get("include_tags")) | has_tag(server.attrs.get("include_tags"))
    with it.filtering():
        for when, rule, _ in it.items(server.attrs.get("<switches>")):
            if isinstance(rule, Dict):
                on, names, tags, only = (rule.entries[key].value for key in ("on", "names", "tags", "only"))
                matches = TRUE if names is not None or tags is not None else FALSE
                matches &= TRUE if names is None else it.logic.contains(names, name or it.attribute(tool, "name"))
                matches &= TRUE if tags is None else has_tag(tags)
                after = (enabled & ~it.truth(only)) | matches if on else enabled & ~matches
                enabled = (when & after) | (~when & enabled)
    return enabled


def _add_mount(draft: Draft, parent: Instance, mount: Value) -> None:
    it, mark = draft.it, len(draft.offers)
    assert isinstance(mount, Dict)
    child, prefix, names = (it.settle(mount.entries[key].value) for key in ("child", "prefix", "names"))
    draft.each(
        it.seq([child]),
        lambda one: _add_tools(draft, one) if isinstance(one, Instance) and one.is_a(SERVER) else draft.unresolved(one),
    )
    if isinstance(names, Dict):
        draft.renamed(mark, lambda old: (it.string(names.entries[old].value) or old) if old in names.entries else old)
    if spelt := it.string(prefix):
        draft.renamed(mark, lambda name: f"{spelt}_{name}")
    elif it.truth(prefix) is not FALSE:
        draft.gap("the namespace of a mounted server is known only at run time", mount.span)
    untagged = Instance("Tool")
    if it.items(parent.attrs.get("<switches>")) and not any(
        _uses_tags(item.value) for item in it.items(parent.attrs["<switches>"])
    ):
        draft.filtered(mark, lambda tool: _is_enabled(it, parent, untagged, Text.plain(tool.name)))


def _uses_tags(rule: Value) -> bool:
    return not isinstance(rule, Dict) or rule.entries["tags"].value is not None


def _apply_transform(draft: Draft, mark: int, transform: Value) -> None:
    it = draft.it
    kind = transform.type_name.rpartition(".")[2] if isinstance(transform, Instance) else ""
    if isinstance(transform, Instance) and kind in _SEARCH_TRANSFORMS:
        pinned = {it.string(item.value) for item in it.items(transform.attrs.get("always_visible"))}
        draft.changed(
            mark, lambda offer: offer if offer.tool.name in pinned else replace(offer, exposure=Exposure.DEFERRED)
        )
        draft.builtin(it.string(transform.attrs.get("search_tool_name")) or "search_tools", _SEARCH_TRANSFORMS[kind])
        draft.builtin(it.string(transform.attrs.get("call_tool_name")) or "call_tool", "name* arguments")
    elif kind in _ADDED_BY_TRANSFORM:
        for name, parameters in _ADDED_BY_TRANSFORM[kind].items():
            draft.builtin(name, parameters)
    elif (
        isinstance(transform, Instance)
        and kind == "Namespace"
        and transform.call
        and (prefix := it.string(transform.call.get(0, "prefix")))
    ):
        draft.renamed(mark, lambda name: f"{prefix}_{name}")
    else:
        draft.gap("a transform changes its tools in a way that we don't follow", getattr(transform, "span", None))


READER = Reader((FASTMCP, SDK), ("FastMCP", "MCPServer", "tool", "add_tool", "mount", "import_server"), read)
