"""Models of Pydantic AI's agents, tools, toolsets and capabilities."""

from __future__ import annotations

import re
from dataclasses import replace

from toolint.evaluate.core import containers
from toolint.evaluate.core.library import Library, LibraryClass
from toolint.evaluate.core.state import ListSlot, Slot
from toolint.evaluate.core.values import MISSING, Args, Class, Instance, Unknown, Value
from toolint.evaluate.python import facts
from toolint.evaluate.python.interpreter import Interpreter
from toolint.model import TRUE, Text
from toolint.readers.builder.heap_tools import TOOL, TOOL_SCHEMA, Style
from toolint.readers.builder.tools import decorator, fill_tool
from toolint.readers.frameworks.pydantic_ai.descriptions import describe

LIBRARY = Library("pydantic_ai", distributions=["pydantic-ai", "pydantic-ai-slim"])
STYLE = Style(
    describe=describe,
    argument_texts=("field", "docstring"),
    dropped_types=("RunContext",),
    forwards=("ModelRetry", "ToolFailed"),
    unwraps_model=True,
)
RUNS = ("run", "run_sync", "run_stream", "run_stream_sync", "run_stream_events", "iter")
TOOL_KEYWORDS = ("tools", "toolsets", "capabilities", "builtin_tools", "native_tools")

AGENT = LIBRARY.cls("Agent", "model", lists="tools toolsets capabilities", is_role=True)
RUN = Library().cls("Run")  # its `agent` is None when we can't tell which agent runs
OPENING = Library().cls("Opening", "agent reason")  # notes why an agent may have further tools
FUNCTION_TOOL = LIBRARY.cls("Tool", "function", base=TOOL)
DEFINITION = LIBRARY.cls("ToolDefinition", "name parameters_json_schema description")
TOOL_OUTPUT = LIBRARY.cls("ToolOutput", "type_")
TEXT_OUTPUT = LIBRARY.cls("NativeOutput TextOutput", "outputs")
PROMPTED_OUTPUT = LIBRARY.cls("PromptedOutput", "outputs")
STRUCTURED_DICT = LIBRARY.cls("StructuredDict", "json_schema name description")

TOOLSET = LIBRARY.cls("AbstractToolset")
FUNCTION_TOOLSET = LIBRARY.cls("FunctionToolset", "tools", base=TOOLSET, lists="tools")
COMBINED = LIBRARY.cls("CombinedToolset", "toolsets", base=TOOLSET, lists="toolsets")
EXTERNAL = LIBRARY.cls("ExternalToolset DeferredToolset", "tool_defs", base=TOOLSET, lists="tool_defs")
DYNAMIC = LIBRARY.cls("DynamicToolset", "toolset_func", base=TOOLSET)
MCP_SERVER = LIBRARY.cls(
    "MCPToolset FastMCPToolset MCPServerStdio MCPServerSSE MCPServerHTTP MCPServerStreamableHTTP", base=TOOLSET
)
WRAPPER = LIBRARY.cls(
    "WrapperToolset ApprovalRequiredToolset IncludeReturnSchemasToolset SetMetadataToolset", "wrapped", base=TOOLSET
)
PREFIXED = LIBRARY.cls("PrefixedToolset", "wrapped prefix", base=WRAPPER)
RENAMED = LIBRARY.cls("RenamedToolset", "wrapped name_map", base=WRAPPER)
FILTERED = LIBRARY.cls("FilteredToolset", "wrapped filter_func", base=WRAPPER)
PREPARED = LIBRARY.cls("PreparedToolset", "wrapped prepare_func", base=WRAPPER)
DEFERRING = LIBRARY.cls("DeferredLoadingToolset", "wrapped tool_names", base=WRAPPER)

# Besides the base class: those that add no tool and hide none.
CAPABILITY = LIBRARY.cls(
    "AbstractCapability BatchModelRequests Caching Citations CompactionThreshold HandleDeferredToolCalls"
    " IncludeToolReturnSchemas Instrumentation LocalWorkspace ModelFallback ModelFromCredentials NativeCompaction"
    " ProcessEventStream ProcessHistory HistoryProcessor RaiseContentFilterError ReinjectSystemPrompt ResolveModelId"
    " RetryOnModelErrors SelectModel SetToolMetadata Thinking UseThreadExecutor WindowsWorkspace PrepareOutputTools"
)
BUNDLE = LIBRARY.cls("Capability", base=CAPABILITY, lists="tools toolsets")
HOOKS = LIBRARY.cls("Hooks", base=CAPABILITY)
TOOLSET_CAPABILITY = LIBRARY.cls("Toolset", "toolset", base=CAPABILITY)
COMBINED_CAPABILITY = LIBRARY.cls("CombinedCapability", "capabilities", base=CAPABILITY, lists="capabilities")
WRAPPER_CAPABILITY = LIBRARY.cls("WrapperCapability", "wrapped", base=CAPABILITY)
PREFIX_TOOLS = LIBRARY.cls("PrefixTools", "wrapped prefix", base=WRAPPER_CAPABILITY)
PREPARE_TOOLS = LIBRARY.cls("PrepareTools", "prepare_func", base=CAPABILITY)
TOOL_SEARCH = LIBRARY.cls("ToolSearch", "strategy max_results", base=CAPABILITY)
NATIVE_TOOL = LIBRARY.cls("NativeTool BuiltinTool", "tool", base=CAPABILITY)
MCP_CAPABILITY = LIBRARY.cls("MCP", "url", base=CAPABILITY)
# The provider's tool, and the function that stands in for it where the provider has none.
NATIVE_OR_LOCAL = {
    LIBRARY.cls("WebSearch", base=CAPABILITY): ("web_search", "duckduckgo_search", "query*"),
    LIBRARY.cls("WebFetch", base=CAPABILITY): ("web_fetch", "web_fetch", "url*"),
    LIBRARY.cls("XSearch", base=CAPABILITY): ("x_search", "x_search", "query*"),
    LIBRARY.cls("ImageGeneration", base=CAPABILITY): ("image_generation", "generate_image", "prompt*"),
}

# What an agent, a function toolset or a capability holds. Its decorators add to the lists.
TOOLS, TOOLSETS, VALIDATORS = ListSlot(), ListSlot(), ListSlot()
SYSTEM_PROMPTS, INSTRUCTIONS = ListSlot(), ListSlot()
GIVEN_TOOLS = Slot[Value](None)  # its `tools=`, as it was at the call
DEFER_LOADING = Slot[Value](None)

LIBRARY.function("TemporalAgent", "DBOSAgent", "PrefectAgent")(lambda it, args: args.get(0, "wrapped"))
LIBRARY.function("load_mcp_toolsets", "load_mcp_servers")(lambda it, args: it.seq([it.call(MCP_SERVER)]))


@LIBRARY.function("TemplateStr")
def _template(it: Interpreter, args: Args) -> Value:
    """Handlebars over the run's dependencies: each tag is a hole."""
    text, parts, position = it.text(args.get(0, "source")), [], 0
    for tag in re.finditer(r"\{\{+([^{}]*)\}\}+", text.flat):
        parts += [text.slice(position, tag.start()), it.text(it.request_value(tag[1].strip()))]
        position = tag.end()
    return Text.concat([*parts, text.slice(position, len(text.flat))], "")


@FUNCTION_TOOL.method("__init__")
def _init_tool(it: Interpreter, tool: Instance, args: Args) -> None:
    function, style = it.settle(tool.attrs.get("function")), STYLE
    parameters = facts.parameters_of(it, function) or []
    if parameters and it.truth(tool.attrs.get("takes_ctx")) is TRUE:
        style = replace(style, dropped_names=(parameters[0].name,))
    fill_tool(it, tool, function, style, args.get(None, "name", args.open), args.get(None, "description"))
    lone = [each.annotation for each in parameters if "RunContext" not in each.type_names]
    if len(lone) == 1 and isinstance(lone[0], Class) and lone[0].all_fields() and not tool.attrs["description"]:
        tool.attrs["description"] = describe(facts.docstring_of(it, lone[0]))


@FUNCTION_TOOL.static("from_schema")
def _from_schema(it: Interpreter, args: Args) -> Value:
    made = it.create(
        FUNCTION_TOOL,
        args.get(0, "function"),
        name=args.get(1, "name", args.open),
        description=args.get(2, "description"),
    )
    TOOL_SCHEMA.set(made, args.get(3, "json_schema", args.open))
    return made


def _registers(model: LibraryClass, method: str, slot: ListSlot, *, takes_context: bool = False) -> None:
    """Models a decorator that keeps its function in the list `slot`."""

    @model.method(method)
    def handle(it: Interpreter, owner: Instance, args: Args) -> Value:
        def register(it: Interpreter, function: Value, options: Args) -> Value:
            kept = function
            if slot is TOOLS and not isinstance(function, Unknown):
                given = dict(zip(("takes_ctx", "name"), options.positional, strict=False)) | options.keywords
                keywords = {"takes_ctx": takes_context, **given}
                kept = it.apply(FUNCTION_TOOL, options.with_arguments([function], keywords))
            slot.append(it, owner, kept)
            return function

        if "func" in args.keywords:
            return register(it, args.keywords["func"], args)
        return decorator(register)(it, args)


for _model in (AGENT, FUNCTION_TOOLSET, BUNDLE):
    _registers(_model, "tool", TOOLS, takes_context=_model is not FUNCTION_TOOLSET)  # before 2.0 it was optional
    _registers(_model, "tool_plain", TOOLS)
    _registers(_model, "instructions", INSTRUCTIONS)
_registers(FUNCTION_TOOLSET, "add_function", TOOLS)
_registers(AGENT, "system_prompt", SYSTEM_PROMPTS)
_registers(AGENT, "toolset", TOOLSETS)
_registers(AGENT, "output_validator", VALIDATORS)
FUNCTION_TOOLSET.method("add_tool")(lambda it, owner, args: TOOLS.append(it, owner, args.get(0, "tool")))


def _init_holder(it: Interpreter, holder: Instance, args: Args) -> None:
    # These keywords are also the names of decorators, which an attribute would hide.
    for name, slot in (("instructions", INSTRUCTIONS), ("system_prompt", SYSTEM_PROMPTS)):
        holder.attrs.pop(name, None)
        slot.append(it, holder, args.get(None, name, args.open))
    GIVEN_TOOLS.set(holder, containers.copy(it, holder.attrs.pop("tools", None)))
    DEFER_LOADING.set(holder, holder.attrs.pop("defer_loading", None))


for _model in (AGENT, FUNCTION_TOOLSET, BUNDLE):
    _model.method("__init__")(_init_holder)


def _wraps(owner: LibraryClass, method: str, wrapper: LibraryClass) -> None:
    owner.method(method)(lambda it, wrapped, args: it.apply(wrapper, args.after(wrapped)))


for _method, _model in {
    "prefixed": PREFIXED,
    "renamed": RENAMED,
    "filtered": FILTERED,
    "prepared": PREPARED,
    "defer_loading": DEFERRING,
    "approval_required": WRAPPER,
    "include_return_schemas": WRAPPER,
    "with_metadata": WRAPPER,
}.items():
    _wraps(TOOLSET, _method, _model)
_wraps(CAPABILITY, "prefix_tools", PREFIX_TOOLS)


@HOOKS.getter("on")
def _hook_decorators(it: Interpreter, hooks: Instance) -> Value:
    return it.call(_HOOK_DECORATORS, hooks)


_HOOK_DECORATORS = Library().cls("HookDecorators", "hooks")
REQUEST_HOOKS = ("before_model_request", "prepare_model_request", "model_request", "wrap_model_request")
HOOK_FUNCTIONS = {name: ListSlot() for name in ("prepare_tools", *REQUEST_HOOKS)}  # what `@hooks.on.<name>` registers


def _hook(name: str) -> None:
    @_HOOK_DECORATORS.method(name)
    def handle(it: Interpreter, decorators: Instance, args: Args) -> Value:
        def register(it: Interpreter, function: Value, _: Args) -> Value:
            if isinstance(hooks := decorators.attrs["hooks"], Instance):
                HOOK_FUNCTIONS[name].append(it, hooks, function)
            return function

        return decorator(register)(it, args)


for _method in HOOK_FUNCTIONS:
    _hook(_method)


@AGENT.method(*RUNS)
def _run(it: Interpreter, agent: Instance, args: Args) -> Value:
    it.apply(RUN, args.with_arguments([], {**args.keywords, "agent": agent}))
    return it.unknown("result", "it is the result of a run")


@LIBRARY.shape(*RUNS)
def _run_of_unknown(it: Interpreter, callee: Unknown, args: Args) -> Value:
    if args.keywords.keys() & {"toolsets", "capabilities"}:
        it.call(OPENING, None, Text.plain("a run adds tools to an agent, and we can't tell to which"))
    return MISSING


@AGENT.method("override")
def _override(it: Interpreter, agent: Instance, args: Args) -> Value:
    if args.open or args.keywords.keys() & {*TOOL_KEYWORDS, "spec", "instructions"}:
        it.call(OPENING, agent, Text.plain("`override` replaces its tools or instructions for some runs"))
    return it.unknown("override")


@LIBRARY.function(
    "handle_ag_ui_request", "run_ag_ui", "AGUIApp", "AGUIAdapter", "AGUIAdapter.dispatch_request",
    "AGUIAdapter.from_request", "VercelAIAdapter", "VercelAIAdapter.dispatch_request", "VercelAIAdapter.from_request",
)  # fmt: skip
def _serve(it: Interpreter, args: Args) -> Value:
    for _, agent in it.options(args.get(None, "agent", args.get(0))):
        it.call(OPENING, agent, Text.plain("the front end that it serves may bring tools of its own"))
    return it.unknown("adapter")


AGENT.method("to_ag_ui")(lambda it, agent, args: _serve(it, args.after(agent)))


@AGENT.static("from_file", "from_spec")
def _from_spec(it: Interpreter, args: Args) -> Value:
    return it.apply(AGENT, args.with_arguments([], args.keywords).with_open(it.unknown("spec", "its spec is not read")))
