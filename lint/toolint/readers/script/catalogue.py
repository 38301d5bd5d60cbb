"""The script readers, and the cheap signs by which a scope shows that it needs one. A reader is imported only then."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from toolint.project.scans import has_match
from toolint.project.scope_paths import ScopePaths
from toolint.project.scripts import sources_in

if TYPE_CHECKING:
    from toolint.evaluate.core.library import Library
    from toolint.index.script.triggers import Trigger
    from toolint.model import Role
    from toolint.readers.script.reading import ScriptReading


class ScriptReader(NamedTuple):
    """What a module of this package exports as READER."""

    libraries: tuple[Library, ...]
    triggers: tuple[Trigger, ...]
    read: Callable[[ScriptReading], Iterable[Role]]


class Listing(NamedTuple):
    module: str
    signs: tuple[tuple[str, ...], ...]  # each is a pattern, and then words that must be there too

    def load(self) -> ScriptReader:
        reader: ScriptReader = import_module(f"toolint.readers.script.{self.module}").READER
        return reader


def _imports(*packages: str) -> tuple[tuple[str, ...], ...]:
    """A pattern that opens with fixed letters is far quicker."""
    return tuple(
        (rf"""{name}(?<=["':]{name})(?:["'/@]|-core|-realtime)(?!\s*[:,\]])""",) for name in map(re.escape, packages)
    )


def _spells(*texts: str) -> tuple[tuple[str, ...], ...]:
    return tuple(("", text) for text in texts)


LISTINGS = (
    Listing("mcp", _imports("@modelcontextprotocol", "fastmcp", "mcp-handler", "@vercel/mcp-adapter")),
    Listing("ai_sdk", _imports("ai")),
    Listing("langchain", _imports("langchain", "@langchain")),
    Listing("openai_agents", _imports("@openai/agents")),
    Listing("mastra", _imports("@mastra/core")),
    Listing("claude_sdk", _imports("@anthropic-ai/claude-agent-sdk", "@anthropic-ai/claude-code")),
    Listing(
        "model_calls",
        (
            *_spells("completions", "responses.", "/v1/responses", "/v1/messages", "generateContent", "chats.create"),
            *_spells("getGenerativeModel"),
            (r"messages\s*\.(?:create|stream|parse|toolRunner)\(", "model"),
            *((r"tools\s*[,:}]", "model", word) for word in ("messages", "/responses")),
        ),
    ),
)


def signs_in(paths: ScopePaths) -> dict[Listing, list[str]]:
    """The readers that a package needs, each with the files that show it."""
    sources = sources_in(paths.folder)
    found = {
        each: paths.in_order(*(paths.passing(sources, has_match, *sign) for sign in each.signs)) for each in LISTINGS
    }
    return {listing: files for listing, files in found.items() if files}
