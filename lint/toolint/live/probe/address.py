"""Reads a server's URL as people paste it, and decides which key may be sent there."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

import httpx

from toolint.errors import ToolintError
from toolint.safety.server_secrets import secrets_in, without_secrets
from toolint.wire.request_fields import request_from

KEY_VARIABLE = "TOOLINT_API_KEY"

_OPENAI = "https://api.openai.com"
_ENDPOINT = r"/(?:chat/completions|completions|responses|models)$"
_OLLAMA_ENDPOINT = r"/api/(?:chat|generate|tags)$"


class Address(NamedTuple):
    url: httpx.URL  # its user part and its query go with every request
    bases: tuple[str, ...]  # the paths that `/chat/completions` may follow, likeliest first

    @property
    def origin(self) -> str:
        return origin_of(self.url)

    @property
    def is_local(self) -> bool:
        return _is_local(self.origin)

    @property
    def secrets(self) -> list[str]:
        pair = f"{self.url.username}:{self.url.password}" if self.url.userinfo else ""
        return [pair, self.url.password or self.url.username, *secrets_in([f"://?{self.url.query.decode()}"])]

    def at(self, path: str) -> httpx.URL:
        return self.url.copy_with(path=path)

    def shown(self, path: str = "") -> str:
        return self.origin + without_secrets([path])[0]


class Key(NamedTuple):
    variable: str
    value: str


def origin_of(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def read_address(given: str) -> Address:
    url = _parsed(given.strip())
    if url is None:  # it is not repeated, since we can't tell which part of it is a password
        raise ToolintError("`--url` must be an http or https address, such as `http://localhost:8080`.")
    whole = re.sub(r"/{2,}", "/", url.path).rstrip("/")
    path = re.sub(f"{_ENDPOINT}|{_OLLAMA_ENDPOINT}", "", whole)
    if re.search(r"/v\d\w*$", path):
        return Address(url, (path,))
    if re.search(_ENDPOINT, whole):
        return Address(url, (path, f"{path}/v1"))
    # Ollama's documentation gives `/api` as its base, and that has no OpenAI endpoints under it.
    return Address(url, tuple(dict.fromkeys((f"{path}/v1", path, f"{path.removesuffix('/api')}/v1"))))


def key_for(address: Address, variable: str | None, environment: Mapping[str, str]) -> Key | None:
    """Unless it is asked for, OPENAI_API_KEY goes only where OpenAI's own client would send it."""
    if variable is None:
        home = _parsed(environment.get("OPENAI_BASE_URL") or _OPENAI)
        names = [KEY_VARIABLE, *(["OPENAI_API_KEY"] if home and origin_of(home) == address.origin else [])]
        variable = next((name for name in names if environment.get(name, "").strip()), None)
        if variable is None:
            return None
    value = environment.get(variable, "").strip()
    if not value:
        # What doesn't look like a variable's name may be the key itself.
        is_name = re.fullmatch(r"[A-Z]+\d{0,2}(?:_[A-Z\d]{1,12})*", variable)
        subject = f"`{variable}`" if is_name else "That variable"
        raise ToolintError(f"{subject} is not set. `--key-env` takes the name of the variable that holds the key.")
    if not (value.isascii() and value.isprintable()):
        raise ToolintError(f"The key in `{variable}` has a character that an HTTP header can't carry.")
    return Key(variable, value)


def _parsed(text: str) -> httpx.URL | None:
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
        if "://" not in text and (url.port == 443 or (url.port is None and not _is_local(origin_of(url)))):
            url = httpx.URL(f"https://{text}")
        is_usable = url.scheme in ("http", "https") and url.host and "%" not in url.host
    except (httpx.InvalidURL, UnicodeError):
        return None
    return url.copy_with(fragment=None) if is_usable and (url.port is None or 0 < url.port < 2**16) else None


def _is_local(origin: str) -> bool:
    return request_from(None, None, {"base_url": origin}).is_local
