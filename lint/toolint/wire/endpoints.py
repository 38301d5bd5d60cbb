"""Tells from a URL's path which API a request is for."""

from __future__ import annotations

import re
from typing import Any, NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from toolint.model.request import Api

# Clients put different prefixes before these: `/v1`, Azure's deployment, Vertex AI's project.
_ENDINGS: dict[str, Api] = {
    r"/chat/completions": "openai-chat",
    r"/responses": "openai-responses",
    r"/messages|:(?:streamR|r)awPredict": "anthropic",
    r":(?:streamG|g)enerateContent": "gemini",
    r"/api/(?:chat|generate)": "ollama",
}
_MODEL = r"/(?:models|tunedModels|deployments)/([^/:]+)"


class Endpoint(NamedTuple):
    api: Api
    path: str
    model: str | None  # where the path names it, and the body may not
    wants_events: bool  # Gemini streams server-sent events only if the URL asks for them

    def is_streamed(self, body: dict[str, Any]) -> bool:
        return ":stream" in self.path or body.get("stream", self.api == "ollama") is True

    def with_model(self, body: dict[str, Any]) -> dict[str, Any]:
        return {"model": self.model, **body} if self.model else body


def endpoint_of(url: str) -> Endpoint | None:
    """None unless a POST to it asks a model for a reply."""
    parts = urlsplit(url)
    path = unquote(parts.path).rstrip("/")
    api = next((api for ending, api in _ENDINGS.items() if re.search(rf"(?:{ending})\Z", path)), None)
    model = re.search(_MODEL, path)
    wants_events = parse_qs(parts.query).get("alt") == ["sse"]
    return Endpoint(api, path, model[1] if model else None, wants_events) if api else None
