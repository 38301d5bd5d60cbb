"""A Role is a set of texts that a model is shown together with a set of tools. A Scope holds one project's roles."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, NamedTuple

from toolint.model.companions import Known
from toolint.model.condition import TRUE, Condition
from toolint.model.gap import Fault, Gap
from toolint.model.host import Host
from toolint.model.knowledge import KeywordIndex
from toolint.model.lost_tool import LostTool
from toolint.model.place import Span
from toolint.model.request import Request
from toolint.model.search import SearchPolicy
from toolint.model.server import Connection, McpServer
from toolint.model.settings import Server, Settings
from toolint.model.text import Text
from toolint.model.tool import Offer, Tool


@dataclass(frozen=True)
class Prompt:
    """`system` and `task` texts open every request; an `occasional` one, such as an MCP prompt, may come later."""

    text: Text
    kind: Literal["system", "task", "occasional"] = "system"
    is_relayed: bool = False  # an MCP server's instructions, which are checked with the server's own role


class RoleKind(Enum):
    """How a role's texts and tools reach a model."""

    AGENT = auto()  # they make up a request of their own
    SERVER = auto()  # an MCP server or a bare list of tools: the client adds further tools, which we can't see
    SKILL = auto()  # the text joins another role's request, so the skill does not decide how many tools there are
    SWEEP = auto()  # no real pairing: the texts that no role claims, set beside every tool of the scope


class Recorded(NamedTuple):
    """Of a role that was read from a recording or a snapshot."""

    remedy: str  # how to bring it up to date
    has_changed: bool = False  # the source still spells its texts, but code around them was edited since
    is_stale: bool = False
    has_library_text: bool = False  # what is nowhere in the project may be a framework's own prompt


@dataclass(frozen=True, eq=False)
class Role:
    """The Conditions of its texts and tools leave out whatever must hold for the role to exist at all."""

    name: str
    reader: str  # a label for reports, such as "openai-agents"; nothing decides by it
    span: Span
    prompts: tuple[Prompt, ...] = ()
    offers: tuple[Offer, ...] = ()
    gaps: tuple[Gap, ...] = ()
    kind: RoleKind = RoleKind.AGENT
    tools_span: Span | None = None  # where its tools are listed
    exists_when: Condition = TRUE
    variant: str = ""  # the task, caller or key that tells it from a namesake in the same file
    former_names: tuple[str, ...] = ()  # by which a config may call it too: that of the method which sends its request
    route: tuple[Span, ...] = ()  # of a role in code: the calls that were under way, and last the one that builds it
    is_one_call: bool = False  # it stands for one call to a model, and not for an agent that a framework declares
    is_adapted: bool = False  # its request goes through one of the project's adapters for providers
    model: str | None = None
    request: Request = field(default_factory=Request)
    settings: Settings = field(default_factory=Settings)  # what the config says of it
    search: SearchPolicy | None = None
    host: Host | None = None
    companions: Known | None = None  # of a host's file, whose last prompt is its body
    connections: tuple[Connection, ...] = ()  # to MCP servers; each has a Gap in `gaps` until the tools are known
    indexes: tuple[KeywordIndex, ...] = ()
    unbounded_loop: Span | None = None  # the hand-written tool loop around its request, if that has no step limit
    has_host_tools: bool = False  # its host gains built-in tools with each release, named like any other
    calls_as_code: bool = False
    only_answers: bool = False  # it must answer in a given structure, and has no tool but the one for that answer
    writes_its_calls: bool = False  # it is sent no tools, but may be asked to write calls as text
    peers: frozenset[str] = frozenset()  # agents that it reaches by name, which are not tools
    words: frozenset[str] = frozenset()  # output fields, state keys and other names that are known not to be tools
    further_words: Callable[[str], bool] = lambda _: False  # tells more of those, if they are too many to list
    tool_names: tuple[Text, ...] = ()  # entries of a list of tool names, each of which must name a tool
    meant_as_tools: frozenset[str] = frozenset()  # names that its code puts where a tool's name belongs
    lost_tools: tuple[LostTool, ...] = ()  # those that its texts name, and that the change under review took away
    reads: frozenset[str] = frozenset()  # files that shape it besides those that its texts and tools come from
    recorded: Recorded | None = None

    @property
    def id(self) -> str:
        return f"{self.span.file}:{self.name}" + (f"#{self.variant}" if self.variant else "")

    def has_word(self, name: str) -> bool:
        return name in self.words or self.further_words(name)

    @property
    def is_complete(self) -> bool:
        """Whether every tool that it is offered in the default configuration is known."""
        return not any(gap.hides_tools for gap in self.gaps)

    @property
    def has_outside_tools(self) -> bool:
        return any(gap.hides_tools and gap.kind == "outside" for gap in self.gaps)

    @property
    def has_unfollowed_tools(self) -> bool:
        return any(gap.hides_tools and gap.kind == "blind" for gap in self.gaps)


@dataclass(frozen=True, eq=False)
class Scope:
    """One project. A tool or prompt in one scope is never matched against another scope."""

    folder: str  # relative to the root; "" is the root itself
    roles: tuple[Role, ...] = ()
    tools: tuple[Tool, ...] = ()  # every tool defined here, also those given to no role
    gaps: tuple[Gap, ...] = ()  # those that belong to no role
    faults: tuple[Fault, ...] = ()  # files that a role needs, or that were named, and that can't be read
    required: frozenset[str] = frozenset()  # variables and programs that tools need and the project documents
    set_up: frozenset[str] = frozenset()  # variables that tools need and that its instructions give a value
    assigned: frozenset[str] = frozenset()  # variables that tools need and that its own code sets
    servers: tuple[Server, ...] = ()  # local model servers; looked for only when a role may use one
    mcp_servers: tuple[McpServer, ...] = ()  # every one configured here, also those that no role uses
    linked_servers: frozenset[McpServer] = frozenset()  # those whose tools are all known from their source
    loose_prompts: tuple[str, ...] = ()  # prompt files that no role claims
    tool_files: tuple[str, ...] = ()  # JSON, YAML or TOML files of tools that no role with a prompt claims
    unread_code: tuple[Span, ...] = ()  # for each file in a language that we don't read, its first tool
    # Whether any function, class, file stem, key or whole string of the project has a name, in any language.
    defines: Callable[[str], bool] = lambda _: True

    def joined(self, *others: Scope) -> Scope:
        """This scope, with all that other readers found in the same project."""
        parts = (self, *others)
        return Scope(
            self.folder,
            defines=self.defines,
            roles=tuple(role for part in parts for role in part.roles),
            tools=tuple(tool for part in parts for tool in part.tools),
            gaps=tuple(gap for part in parts for gap in part.gaps),
            faults=tuple(dict.fromkeys(fault for part in parts for fault in part.faults)),
            required=frozenset(name for part in parts for name in part.required),
            set_up=frozenset(name for part in parts for name in part.set_up),
            assigned=frozenset(name for part in parts for name in part.assigned),
            servers=tuple(server for part in parts for server in part.servers),
            mcp_servers=tuple(server for part in parts for server in part.mcp_servers),
            linked_servers=frozenset(server for part in parts for server in part.linked_servers),
            loose_prompts=tuple(path for part in parts for path in part.loose_prompts),
            tool_files=tuple(path for part in parts for path in part.tool_files),
            unread_code=tuple(span for part in parts for span in part.unread_code),
        )
