"""Models the middleware classes that LangChain ships, such as `TodoListMiddleware`. Checked against langchain 1.7.

Importing this module adds each class's effect to the tables in `middleware`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.trials import innermost
from toolint.evaluate.core.values import (
    Dict,
    Instance,
    Value,
)
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import FALSE, Exposure, Offer, SearchPolicy, Text
from toolint.readers.builder.role_builder import RoleBuilder
from toolint.readers.frameworks.langchain.middleware import (
    CALL_EFFECTS,
    MIDDLEWARE,
    REQUEST_EFFECTS,
    TOOL_EFFECTS,
    Effect,
)
from toolint.readers.frameworks.langchain.tools import LIBRARY, add_tool, forward_errors
from toolint.wire.hosted import other_names

ANTHROPIC = Library("langchain_anthropic", distributions=["langchain-anthropic"])


def _builtin(names: str, effects: dict[LibraryClass, Effect], library: Library = LIBRARY) -> Callable[[Effect], Effect]:
    def register(effect: Effect) -> Effect:
        for name in names.split():
            effects[library.cls(f"{name}Middleware", base=MIDDLEWARE)] = effect
        return effect

    return register


# These bring no tools. The selector shows a subset that another model picks, so any tool may be there.
for _name in (
    *("AutoMode", "ContextEditing", "HumanInTheLoop", "LLMToolSelector", "ModelCallLimit", "ModelRefusal"),
    *("ModelRetry", "ModelRouter", "PII", "Summarization", "ToolCallLimit"),
):
    LIBRARY.cls(f"{_name}Middleware", base=MIDDLEWARE)
LIBRARY.cls("LLMToolEmulator", base=MIDDLEWARE)
ANTHROPIC.cls("AnthropicPromptCachingMiddleware AnthropicPauseTurnMiddleware", base=MIDDLEWARE)


@_builtin("ModelFallback", REQUEST_EFFECTS)
def _fallback(builder: RoleBuilder, entry: Instance) -> None:
    builder.has_fallback = True


@_builtin("TodoList", TOOL_EFFECTS)
def _todo_tool(builder: RoleBuilder, entry: Instance) -> None:
    builder.builtin("write_todos", "todos*", tokens=None if "tool_description" in entry.attrs else 940)


def _todo_prompt(builder: RoleBuilder, entry: Instance) -> None:
    if "system_prompt" in entry.attrs:
        builder.prompt(entry.attrs["system_prompt"])
    else:
        builder.framework_tokens += 285


REQUEST_EFFECTS[next(model for model, effect in TOOL_EFFECTS.items() if effect is _todo_tool)] = _todo_prompt


@_builtin("FilesystemFileSearch", TOOL_EFFECTS)
@_builtin("StateFileSearch", TOOL_EFFECTS, ANTHROPIC)
def _file_search(builder: RoleBuilder, entry: Instance) -> None:
    builder.builtin("glob_search", "pattern* path")
    builder.builtin("grep_search", "pattern* path include output_mode")


def _named(builder: RoleBuilder, entry: Instance, option: str, default: str, parameters: str | None) -> str:
    value = builder.it.attribute(entry, option, Text.plain(default))
    if name := builder.it.string(value):
        builder.builtin(name, parameters)
    else:
        builder.gap(f"the name of the `{default}` tool is known only at run time", entry.span)
    return name or default


@_builtin("ShellTool", TOOL_EFFECTS)
def _shell(builder: RoleBuilder, entry: Instance) -> None:
    _named(builder, entry, "tool_name", "shell", "command restart")


def _claude_tool(classes: str, name: str, kind: str) -> None:
    @_builtin(classes, TOOL_EFFECTS, ANTHROPIC)
    def offer(builder: RoleBuilder, entry: Instance) -> None:
        builder.builtin(name, other_names=other_names(kind))
        builder.peers |= other_names(kind)


_claude_tool("ClaudeBashTool", "bash", "bash_20250124")
_claude_tool("StateClaudeMemory FilesystemClaudeMemory", "memory", "memory_20250818")
_claude_tool("StateClaudeTextEditor FilesystemClaudeTextEditor", "str_replace_based_edit_tool", "text_editor_20250728")


def _names_in(it: Interpreter, tools: Value) -> set[str]:
    """Of a list of tools or of their names."""
    certain = [item.value for item in it.items(tools) if it.path.implies(item.when)]
    return {it.string(one if it.is_string(one) else it.attribute(one, "name")) or "" for one in certain}


@_builtin("ToolRetry ToolError", CALL_EFFECTS)
def _errors(builder: RoleBuilder, entry: Instance) -> None:
    only, on_failure = entry.attrs.get("tools"), entry.attrs.get("on_failure", Text.plain("continue"))
    if builder.it.string(on_failure) in ("continue", "return_message"):
        names = _names_in(builder.it, only)
        forward_errors(builder, lambda name: only is None or name in names)


def _defer(builder: RoleBuilder, entry: Instance) -> bool:
    """Hides the searchable tools, and says whether there are any."""
    it, searchable, mark = builder.it, entry.attrs.get("searchable_tools"), builder.mark()
    if innermost(searchable):
        present = {offer.tool.name for offer in builder.offers}
        searchable = builder.call_back(searchable, it.request_value("state"), it.request_value("runtime"))
        builder.each(searchable, lambda tool: add_tool(builder, tool))
        builder.changed(mark, lambda offer: None if offer.tool.name in present else offer)
    builder.unfollowed(0)
    names, offers = _names_in(it, searchable), list[Offer]()
    for offer in builder.offers:
        made = builder.reading.source_of(offer.tool)
        extras = made.attrs.get("extras") if made else None
        flag = extras.entries.get("defer_loading") if isinstance(extras, Dict) else None
        if offer.tool.name in names or (flag and flag.value is True):
            hidden = replace(offer, when=offer.when & it.path, exposure=Exposure.DEFERRED)
            offers += [hidden, replace(offer, when=offer.when & ~it.path)]
        else:
            offers.append(offer)
    builder.offers[:] = [offer for offer in offers if offer.when is not FALSE]
    return any(offer.exposure is Exposure.DEFERRED for offer in builder.offers)


@_builtin("ProviderToolSearch", REQUEST_EFFECTS)
def _provider_search(builder: RoleBuilder, entry: Instance) -> None:
    if _defer(builder, entry):
        builder.builtin("tool_search", aliases=("tool_search_tool_bm25",))
        builder.peers.add("tool_search_tool_bm25")  # its name at Anthropic
        builder.search = SearchPolicy("the provider", ("tool_search",), "ranking", place=entry.span)


@_builtin("ToolSearch", REQUEST_EFFECTS)
def _tool_search(builder: RoleBuilder, entry: Instance) -> None:
    it = builder.it
    loading = it.string(it.attribute(entry, "loading", Text.plain("bind")))
    if loading == "native":
        _provider_search(builder, entry)
        return
    _defer(builder, entry)
    tools = [_named(builder, entry, "search_tool_name", "tool_search", "query*")]
    if loading == "dispatch":
        builder.builtin("call_tool", "name* arguments")
        tools.append("call_tool")
    retriever = it.settle(entry.attrs.get("retriever"))
    is_bm25 = retriever is None or (
        isinstance(retriever, Instance) and retriever.type_name.endswith("BM25ToolRetriever")
    )
    loads = retriever.attrs.get("k", 5) if isinstance(retriever, Instance) else 5
    builder.search = SearchPolicy(
        "LangChain",
        tuple(tools),
        "bm25" if is_bm25 else "ranking",
        "ascii",
        ("name", "description", "parameter_names"),
        loads if isinstance(loads, int) else None,
        joins_request=loading == "bind",
        place=entry.span,
    )
