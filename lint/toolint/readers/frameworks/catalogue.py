"""The Python readers, and the cheap signs by which a file shows that it needs one. A reader is imported only then."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from toolint.evaluate.core.library import Library
    from toolint.model import Role
    from toolint.readers.builder.reading import Reading


class Reader(NamedTuple):
    """What a module of `frameworks` exports as READER."""

    libraries: tuple[Library, ...]
    triggers: tuple[str, ...]  # endings of the calls that build a role or register a tool
    read: Callable[[Reading], Iterable[Role]]
    load_configs: Callable[[Reading, list[str]], None] | None = None  # builds what its Listing's `config` files hold
    requests: tuple[str, ...] = ()  # the same as `triggers`, for calls that send a request and build no object


class Listing(NamedTuple):
    module: str
    imports: tuple[str, ...] = ()  # a file that imports one of these packages is an entry
    spellings: tuple[str, ...] = ()  # and so is a file that holds one of these
    follows: tuple[str, ...] = ()  # or one of these, once another file has shown that the reader is needed
    config: str | None = None  # the name of a file from which the library builds agents with no code
    also: tuple[str, ...] = ()  # a file must hold one of these as well

    def load(self) -> Reader:
        reader: Reader = import_module(f"toolint.readers.frameworks.{self.module}").READER
        return reader


_ADDS_TOOLS = (".tools.append(", ".tools.extend(", ".tools.insert(", ".tools += ", "agent.tools = ")
LISTINGS = (
    Listing("hermes_registry", spellings=("tools.registry import", "ctx.register_tool(")),
    Listing("direct.http_calls", spellings=("/chat/completions", "/v1/messages", "/v1/responses", "/api/chat")),
    Listing("openai_agents", imports=("agents",),
            follows=(".clone(", ".as_tool(", ".handoffs", "agent.mcp_servers", *_ADDS_TOOLS)),
    Listing("google_adk.agents", imports=("google.adk",), spellings=("from google import adk",), follows=_ADDS_TOOLS),
    Listing("google_adk.config", config="root_agent.yaml"),
    Listing("deep_agents.agents", imports=("deepagents",)),
    Listing("claude_sdk.agents", imports=("claude_agent_sdk", "claude_code_sdk")),
    Listing("autogen", imports=("autogen_agentchat", "autogen_core", "autogen_ext"), follows=("._tools.append(",)),
    Listing("ag2", imports=("autogen",), follows=(".register_for_llm(",)),
    Listing("llama_index.agents", imports=("llama_index",), follows=_ADDS_TOOLS),
    Listing("strands", imports=("strands",), follows=(".tool_registry.",)),
    Listing("agno.agents", imports=("agno",), follows=(".add_tool(", ".set_tools(", ".deep_copy(", *_ADDS_TOOLS)),
    Listing("crewai.agents", imports=("crewai", "crewai_tools"), follows=(".kickoff", *_ADDS_TOOLS)),
    Listing("smolagents", imports=("smolagents",), follows=(".tools[", ".tools.update(")),
    Listing(
        "pydantic_ai",
        imports=("pydantic_ai",),
        follows=("toolsets=", "capabilities=", ".tool(", ".tool\n", ".tool\r", ".tool_plain", ".add_function(",
                 ".add_tool(", ".toolset", "agent.instructions", "agent.system_prompt"),
    ),
    Listing(
        "langchain.agents",
        spellings=("from langchain", "import langchain", "from langgraph", "import langgraph"),
        follows=(".invoke(", ".ainvoke(", ".astream(", ".bind_tools("),
    ),
    Listing("mcp.servers", imports=("fastmcp", "mcp.server"), follows=(".tool(", ".tool\n", ".tool\r", ".add_tool(")),
    Listing("mcp.low_level", imports=("mcp.server",), follows=(".list_tools()", ".call_tool()")),
    Listing(
        "direct.sdk_calls",
        spellings=("ompletions.create", "ompletions.parse", "ompletions.stream", "ChatCompletion.", "responses.create",
                   "responses.parse", "responses.stream", "messages.create", "messages.stream", "messages.parse",
                   "messages.tool_runner"),
    ),
    Listing("direct.gemini", spellings=(".generate_content(", ".generate_content_stream(", ".generate_content_async(",
                                        ".chats.create(", ".live.connect(", "GenerativeModel(")),
    Listing("direct.bedrock", spellings=(".converse(", ".converse_stream(")),
    Listing("direct.litellm", imports=("litellm",)),
    Listing("direct.ollama", imports=("ollama",)),
    Listing("direct.handovers", spellings=("tools=", '"tools"', "'tools'"),
            also=("messages", "system_prompt", "system=", '"instructions"')),
    Listing("direct.setters", spellings=(".set_tools(",)),
)  # fmt: skip
# The spellings, and the imports.
EVERY_SIGN = (
    tuple(each for listing in LISTINGS for each in listing.spellings),
    tuple(each for listing in LISTINGS for each in listing.imports),
)
