"""How a role loads the tools that it does not see at first."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from toolint.model.place import Place

# `keywords` is a search that we know nothing about; `ranking` is one that the harness runs, with no tool for the model.
Matcher = Literal["bm25", "regex", "fuzzy", "keywords", "ranking"]
Tokenizer = Literal["words", "ascii", "spaces"]  # Unicode words; `[A-Za-z0-9]+`; whatever white space separates
SearchField = Literal["name", "description", "parameter_names", "parameter_texts"]


@dataclass(frozen=True)
class SearchPolicy:
    host: str  # for messages: "Anthropic", "FastMCP", "your search"
    tools: tuple[str, ...] = ()  # those that search or load, the search itself first
    matcher: Matcher = "keywords"
    tokenizer: Tokenizer = "words"
    fields: tuple[SearchField, ...] = ("name", "description")
    loads: int | None = None  # schemas per search
    keeps: int | None = None  # the schema cache, oldest out first; None is no limit
    evicted_call: Literal["runs", "fails"] | None = None  # None is unknown
    is_exact: bool = False  # our replay is the host's own algorithm, not an approximation of it
    joins_request: bool = True  # False when found tools are called through a bridge tool
    place: Place | None = None
    refusal_place: Place | None = None  # where a dispatcher turns down a tool that is not loaded
