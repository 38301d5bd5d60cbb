"""Masks the secrets that a program was started with, wherever they appear in what it says."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from toolint.safety.masking import masked, masked_data
from toolint.safety.server_secrets import HIDDEN, names_a_secret, secrets_in

_SHORTEST_SETTING = 8  # a shorter value under a harmless name, such as `true`, is ordinary text too
_SHORTEST_INSIDE_A_WORD = 6
_PLAIN_WORDS = r"[a-z]{1,12}(?:[_-][a-z]{1,12})*"
_VOCABULARY = ("name", "required", "type", "format", "$ref", "$schema")


class Redactor:
    """`secrets` are known to be such; `settings` are the other values that the server gets, and might be."""

    def __init__(self, secrets: Iterable[str], settings: Iterable[str]) -> None:
        known = {value.strip() for value in secrets if len(value.strip()) > 2}
        values = known | {value.strip() for value in settings if len(value.strip()) >= _SHORTEST_SETTING}
        # A value such as `postgres` is also the server's own word, and masking it in a name would rename a tool.
        distinctive = {value for value in values if not re.fullmatch(_PLAIN_WORDS, value)}
        self._in_text = _pattern(values)
        self._in_choices = _pattern(known | distinctive)
        self._in_names = _pattern(distinctive)

    def text(self, text: str) -> str:
        """Also masks what merely looks like a secret: a server may have read one of its own."""
        return masked(self._in_text.sub(HIDDEN, text))

    def data(self, data: Any) -> Any:
        return masked_data(self._without_given(data))

    def _without_given(self, data: Any, key: str = "") -> Any:
        if isinstance(data, dict):
            return {self._in_names.sub(HIDDEN, name): self._without_given(value, name) for name, value in data.items()}
        if isinstance(data, list):
            return [self._without_given(item, key) for item in data]
        if isinstance(data, str):
            if key in _VOCABULARY:
                return self._in_names.sub(HIDDEN, data)
            return (self._in_choices if key in ("enum", "const") else self._in_text).sub(HIDDEN, data)
        return HIDDEN if type(data) is int and self._in_names.fullmatch(str(data)) else data


def secrets_among(variables: Mapping[str, str]) -> list[str]:
    """Of a whole shell's variables. One such as `XDG_SESSION_TYPE` or `PWD` holds only a word or a path."""
    named = (value for name, value in variables.items() if names_a_secret(name) and len(value) >= _SHORTEST_SETTING)
    in_urls = (part for value in variables.values() if "://" in value for part in secrets_in([value]))
    return [value for value in (*named, *in_urls) if not re.fullmatch(rf"{_PLAIN_WORDS}|\d{{1,7}}|[/~].*", value)]


def _pattern(values: Iterable[str]) -> re.Pattern[str]:
    choices = []
    for value in sorted({spelling for each in values for spelling in _spellings(each)}, key=len, reverse=True):
        stands_alone = len(value) < _SHORTEST_INSIDE_A_WORD or re.fullmatch(_PLAIN_WORDS, value)
        escaped = re.escape(value)
        choices.append(rf"(?<!\w){escaped}(?!\w)" if stands_alone else escaped)
    return re.compile("|".join(choices) or "(?!)", re.ASCII)


def _spellings(value: str) -> set[str]:
    raw = value.encode(errors="replace")
    encoded = quote(raw), quote(raw, safe=""), quote_plus(raw), b64encode(raw).decode().rstrip("=")
    return {value, unquote(value), json.dumps(value)[1:-1], repr(value)[1:-1], *encoded}
