"""The standing part of a request: what every turn of every conversation has. That is its prompt, tools and settings."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from toolint.identifiers import snake_case
from toolint.safety.server_secrets import HIDDEN, without_secrets
from toolint.wire.messages import ASKED, speaker_of
from toolint.wire.requests import conversation, without_turns
from toolint.wire.values import content_text, field

# These name a user or a conversation, or say only how the reply travels.
_OF_ONE_TURN = frozenset({
    "background", "container", "conversation", "keep_alive", "metadata", "previous_response_id", "prompt",
    "prompt_cache_key", "safety_identifier", "seed", "stream", "stream_options", "user",
})  # fmt: skip
# With these a provider reaches an MCP server, or learns of the user, on the program's behalf.
_PRIVATE = frozenset({"authorization", "authorization_token", "headers", "user_location"})
_URLS = ("server_url", "url")
_SHORTEST_QUOTE = 12  # characters of a user's message; a shorter one, such as "help", may be in a prompt by chance


def standing_request(body: dict[str, Any]) -> dict[str, Any]:
    """With its fields in order of their names. Where the prompt quotes a user's message, that is masked."""
    kept = without_turns(body, [message for message in conversation(body) if isinstance(message, dict)])
    result = {key: value for key, value in kept.items() if snake_case(key) not in _OF_ONE_TURN and value is not None}
    if stored := field(body.get("prompt"), "id"):  # its variables are the user's
        result["prompt"] = {"id": stored}
    for key in ("tools", "mcp_servers"):
        if isinstance(entries := result.get(key), list):
            result[key] = [_without_private(entry) for entry in entries]
    asked = sorted(filter(lambda text: len(text) >= _SHORTEST_QUOTE, _asked(body)), key=len, reverse=True)
    return {key: _masked(result[key], asked if key != "tools" else []) for key in sorted(result)}


def _asked(body: dict[str, Any]) -> Iterator[str]:
    for item in (*conversation(body), body.get("prompt")):
        if isinstance(item, str) or speaker_of(field(item, "role") or "user") == ASKED:
            yield content_text(item).flat.strip()


def _without_private(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    return {
        key: without_secrets([value])[0] if key in _URLS and isinstance(value, str) else value
        for key, value in entry.items()
        if key not in _PRIVATE
    }


def _masked(data: Any, asked: list[str]) -> Any:
    if isinstance(data, dict):
        return {key: _masked(value, asked) for key, value in data.items()}
    if isinstance(data, list):
        return [_masked(item, asked) for item in data]
    for text in asked if isinstance(data, str) else ():
        data = data.replace(text, HIDDEN)
    return data
