"""Handles logs that hold whole requests: reads the tools of each, and keeps distinct requests to check as Roles."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from toolint.audit.calls.offered import NO_TOOLS, Offered
from toolint.audit.ledger import At, Ledger
from toolint.model import Gap, Offer, Role, Span
from toolint.project.files import Unreadable
from toolint.project.limits import MAX_CHECKED_REQUESTS
from toolint.readers.builder.toolless import has_text_protocol
from toolint.readers.files.saved_requests import request_role
from toolint.readers.tool_search import with_host_search
from toolint.syntax.documents import parse_json
from toolint.wire.definitions import name_of
from toolint.wire.request_tools import has_unlisted_tools
from toolint.wire.requests import read_prompts, without_turns
from toolint.wire.tool_lists import tool_entries
from toolint.wire.tools import read_tool
from toolint.wire.values import field

ROLE_NAME = "logged request"
_LISTS_KEPT = 16
_KEYS_KEPT = 100_000


class _ReadDefinition(NamedTuple):
    given: Any
    offers: list[Offer]
    is_complete: bool
    key: int


class Requests:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._lists: list[tuple[list[Any], bool, Offered]] = []  # the latest, most recent first
        self._entries: dict[str, _ReadDefinition] = {}
        self._seen: set[int] = set()
        self._distinct: list[tuple[str, At]] = []  # as JSON, which takes far less room
        self._without_tools: dict[str, tuple[str, At]] = {}  # by their instructions, without numbers
        self._prompts: set[int] = set()  # the same, of requests with tools
        self._leaves_tools_out: set[str] = set()  # logs in which a request without tools has calls
        self.unchecked = 0  # distinct requests beyond the limit

    def offered(self, body: dict[str, Any], messages: list[Any], at: At) -> Offered:
        if not (tools := tool_entries(body)):
            return NO_TOOLS
        has_more = has_unlisted_tools(body, messages)
        for known, had_more, offered in self._lists:
            if had_more == has_more and known == tools:
                return offered
        entries = [self._read(given, at) for given in tools]
        offers = {offer.tool.name: offer for entry in entries for offer in entry.offers}
        is_complete = all(entry.is_complete for entry in entries) and not has_more
        offered = Offered(offers, is_complete, hash(tuple(entry.key for entry in entries)))
        self._lists = [(tools, has_more, offered), *self._lists[: _LISTS_KEPT - 1]]
        return offered

    def keep(self, body: dict[str, Any], messages: list[Any], offered: Offered, instructions: str, at: At) -> None:
        """Requests are alike when model, instructions and tools are. Numbers don't count, since prompts hold clocks."""
        model = str(body.get("model") or "")
        self._ledger.model = self._ledger.model or model or None
        if (exact := hash((model, offered.key, instructions))) in self._seen:
            return
        prompt = re.sub(r"\d+", "", instructions)
        loose = hash((model, offered.key, prompt, None))
        is_new = loose not in self._seen
        if len(self._seen) < _KEYS_KEPT:
            self._seen |= {exact, loose}
            self._prompts.add(hash(prompt))
        if is_new and len(self._distinct) >= MAX_CHECKED_REQUESTS:
            self.unchecked += 1
        elif is_new:
            self._distinct.append((json.dumps(_as_saved(body, messages, instructions)), at))

    def keep_without_tools(
        self, body: dict[str, Any], messages: list[Any], instructions: str, at: At, *, has_calls: bool
    ) -> None:
        """Its prompt may order a tool that the harness forgot to send."""
        if has_calls:
            self._leaves_tools_out.add(at[0])
        elif instructions and len(self._without_tools) < MAX_CHECKED_REQUESTS and not has_text_protocol(instructions):
            prompt = re.sub(r"\d+", "", instructions)
            if prompt not in self._without_tools:
                self._without_tools[prompt] = json.dumps(_as_saved(body, messages, instructions)), at

    def roles(self) -> Iterator[tuple[Role, At]]:
        """A prompt that is also sent with tools is, without them, only a request for a final answer."""
        bare = (
            (body, at)
            for prompt, (body, at) in self._without_tools.items()
            if hash(prompt) not in self._prompts and at[0] not in self._leaves_tools_out
        )
        for body, at in (*self._distinct, *bare):
            try:
                role = self._role(parse_json(body, at[0]), at)
            except Unreadable:
                self._ledger.flaw(*at, "its request nests too deeply to be checked")
            except Exception as error:
                self._ledger.crashes.note(error, "this request", at)
            else:
                yield role, at

    def _role(self, document: dict[str, Any], at: At) -> Role:
        role = with_host_search(request_role(document, at[0]))
        role = replace(role, name=ROLE_NAME, offers=tuple(map(_as_client_gets_it, role.offers)))
        searches = any(self._ledger.tool(offer.tool.name).finds_tools for offer in role.offers)
        if searches and role.search is None:
            return replace(
                role, gaps=(*role.gaps, Gap(role.span, "its tool search may load tools that it does not list"))
            )
        return role

    def _read(self, given: Any, at: At) -> _ReadDefinition:
        name = name_of(given) or str(field(given, "type"))
        if (entry := self._entries.get(name)) is None or entry.given != given:
            read = read_tool(given, Span(*at))
            offers = [each for each in read if isinstance(each, Offer)]
            # A hosted tool's calls go by names of the provider's choosing.
            is_complete = len(offers) == len(read) and not any(offer.tool.builtin for offer in offers)
            entry = self._entries[name] = _ReadDefinition(given, offers, is_complete, hash(json.dumps(given)))
            for offer in offers:
                tool = self._ledger.tool(offer.tool.name)
                tool.offer, tool.offered_at = offer, tool.offered_at or at
        return entry


def _as_client_gets_it(offer: Offer) -> Offer:
    """An MCP server words its own tools, and knows nothing of the prefix that its client adds."""
    return replace(offer, tool=replace(offer.tool, is_relayed=True)) if offer.tool.name.startswith("mcp_") else offer


def _as_saved(body: dict[str, Any], messages: list[Any], instructions: str) -> dict[str, Any]:
    """What `toolint check` would read of a saved request. A prompt under a logger's own key becomes a message."""
    kept = without_turns(body, messages)
    if instructions and not read_prompts(kept):
        kept = without_turns(body, [{"role": "system", "content": instructions}, *messages])
    return kept
