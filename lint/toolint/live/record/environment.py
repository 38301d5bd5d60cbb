"""The variables that send a command's model requests to us. Each name is read by the client beside it."""

from __future__ import annotations

from collections.abc import Collection, Mapping

DUMMY_KEY = "toolint-record"

# With what each client expects after the host.
BASE_URLS = {
    "OPENAI_BASE_URL": "/v1",  # openai, in every language
    "ANTHROPIC_BASE_URL": "",  # anthropic
    "GOOGLE_GEMINI_BASE_URL": "",  # google-genai
    "GOOGLE_VERTEX_BASE_URL": "",
    "OLLAMA_HOST": "",  # ollama
    "OPENAI_API_BASE": "/v1",  # the rest are LiteLLM's
    "ANTHROPIC_API_BASE": "",
    "GEMINI_API_BASE": "/v1beta",
    "OLLAMA_API_BASE": "",
    "HOSTED_VLLM_API_BASE": "/v1",
    "LM_STUDIO_API_BASE": "/v1",
    "LITELLM_PROXY_API_BASE": "/v1",
}
# Many programs turn to Azure as soon as this is set, so it is only ever replaced.
_AZURE = "AZURE_OPENAI_ENDPOINT"
# A client takes any one of a group. The first ones get the dummy.
_KEYS = (
    (("OPENAI_API_KEY",), ()),
    (("ANTHROPIC_API_KEY",), ("ANTHROPIC_AUTH_TOKEN",)),
    (("GEMINI_API_KEY", "GOOGLE_API_KEY"), ()),
)
_AZURE_KEYS = (("AZURE_OPENAI_API_KEY",), ("AZURE_OPENAI_AD_TOKEN",))


def redirected(
    environ: Mapping[str, str], url: str, in_env_file: Collection[str], *, needs_keys: bool
) -> dict[str, str]:
    """`in_env_file`: the names that the command may load for itself, which loaders do only for those that are unset."""
    result = {**environ, **{name: url + path for name, path in BASE_URLS.items()}}
    uses_azure = bool(environ.get(_AZURE)) or _AZURE in in_env_file
    if uses_azure:
        result[_AZURE] = url
    for names, others in (*_KEYS, *([_AZURE_KEYS] if uses_azure else [])):
        if not any(environ.get(name) or (needs_keys and name in in_env_file) for name in (*names, *others)):
            result |= dict.fromkeys(names, DUMMY_KEY)
    direct = ",".join(filter(None, (environ.get("no_proxy") or environ.get("NO_PROXY"), "127.0.0.1")))
    return result if direct.startswith("*") else result | {"no_proxy": direct, "NO_PROXY": direct}
