"""A model's own tokenizer and chat template, from a folder in the project or from the Hugging Face hub."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from toolint.analysis.tokens.request_counters import Count, Refused, RequestCounter
from toolint.analysis.tokens.template import ChatTemplate, TemplateCounter
from toolint.analysis.tokens.tokenizer_cache import TokenizerCache
from toolint.config.file import Config
from toolint.model import Request
from toolint.project.files import Unreadable, join, normal
from toolint.project.limits import MAX_TOKENIZER_BYTES

_VOCABULARY, _SETTINGS, _TEMPLATE = "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"
_NEEDS_EXTRA = "needs an extra: install `toolint-agents[tokenizers]`"
_HUB_NAME = r"\w[\w.-]*/\w[\w.-]*"


class Tokenizer:
    """Whatever is missing or broken is an error in the config. Only `count` loads the vocabulary."""

    def __init__(self, name: str, config: Config, tokenizers: TokenizerCache) -> None:
        self.name = str(name)
        self._spelling = name  # knows its line
        self._config = config
        self._tokenizers = tokenizers
        self._files = files = tokenizers.files
        self._folder = normal(join(config.folder, self.name))
        self._hub_paths: dict[str, Path] | None = None
        if not (find_spec("tokenizers") and find_spec("huggingface_hub")):
            raise self._error(_NEEDS_EXTRA)
        if Path(self.name).is_absolute() or not files.is_folder(self._folder):
            if not re.fullmatch(_HUB_NAME, self.name):
                raise self._error("is neither a folder inside the project nor a hub name such as `owner/model`")
            self._hub_paths = self._from_hub()
        if not self._has(_VOCABULARY):
            raise self._error(f"has no {_VOCABULARY}")
        self.template = self._template()

    def counter(self, count: Count, request: Request) -> RequestCounter:
        variables = request.options.get("chat_template_kwargs")
        plain = {
            str(key): value
            for key, value in (variables.items() if isinstance(variables, Mapping) else ())
            if isinstance(value, (str, int, float))
        }
        return TemplateCounter(self.template, count, plain)

    def count(self, text: str) -> int:
        encodable = text.encode("utf-8", "replace").decode()  # JSON can spell half a surrogate pair
        vocabulary = self._vocabulary
        try:
            return len(vocabulary.encode(encodable, add_special_tokens=False))
        except Exception as error:
            raise self._error(f"can't encode the request: {error}") from error

    @cached_property
    def _vocabulary(self) -> Any:
        import orjson
        import tokenizers

        source = self._read(_VOCABULARY)
        try:
            whole = orjson.loads(source) | {"padding": None, "truncation": None}  # either would falsify the count
            loaded = tokenizers.Tokenizer.from_str(orjson.dumps(whole).decode())
            return loaded.compile() if hasattr(loaded, "compile") else loaded  # a step that 1.0 added
        except Exception as error:  # before 1.0 it raises no narrower type
            raise self._error(f"has a {_VOCABULARY} that can't be read: {error}") from error

    def _template(self) -> ChatTemplate:
        settings = self._settings()
        source = self._read(_TEMPLATE) if self._has(_TEMPLATE) else settings.get("chat_template")
        if isinstance(source, list):  # several, by name
            named = {str(each.get("name")): each.get("template") for each in source if isinstance(each, dict)}
            source = named.get("tool_use") or named.get("default")
        if not isinstance(source, str):
            raise self._error(f"has no chat template, in {_TEMPLATE} or in {_SETTINGS}")
        special = {
            key: str((value.get("content") if isinstance(value, dict) else value) or "")
            for key, value in settings.items()
            if key.endswith("_token") and not isinstance(value, bool)
        }
        try:
            return ChatTemplate(source, special)
        except Refused as error:
            raise self._error(f"has a chat template that can't be rendered: {error}") from error

    def _settings(self) -> dict[str, Any]:
        try:
            settings = json.loads(self._read(_SETTINGS)) if self._has(_SETTINGS) else {}
        except (ValueError, RecursionError) as error:
            raise self._error(f"has a {_SETTINGS} that can't be read: {error}") from error
        return settings if isinstance(settings, dict) else {}

    def _has(self, file: str) -> bool:
        return self._files.is_file(join(self._folder, file)) if self._hub_paths is None else file in self._hub_paths

    def _read(self, file: str) -> str:
        try:
            if self._hub_paths is not None:
                return self._hub_paths[file].read_text(encoding="utf-8-sig")
            return self._files.read_bytes(join(self._folder, file), MAX_TOKENIZER_BYTES).decode("utf-8-sig")
        except (Unreadable, OSError, UnicodeDecodeError) as error:
            reason = error.fault.reason if isinstance(error, Unreadable) else error
            raise self._error(f"has a {file} that can't be read: {reason}") from error

    def _from_hub(self) -> dict[str, Path]:
        from huggingface_hub import try_to_load_from_cache

        if self._tokenizers.download:
            self._download()
        try:
            cached = {file: try_to_load_from_cache(self.name, file) for file in (_VOCABULARY, _SETTINGS, _TEMPLATE)}
        except ValueError as error:
            raise self._error(f"is neither a folder inside the project nor a hub name: {error}") from error
        paths = {file: Path(path) for file, path in cached.items() if isinstance(path, str)}
        if not paths:
            raise self._error("is no folder here, and is not in the local hub cache. Run once with `--download`")
        return paths

    def _download(self) -> None:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        for file in (_VOCABULARY, _SETTINGS, _TEMPLATE):
            try:
                hf_hub_download(self.name, file)
            except Exception as error:  # its HTTP library's errors come through as they are
                is_absent = isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError)
                if file == _VOCABULARY or not is_absent:
                    reason = str(error).strip().partition("\n")[0]
                    raise self._error(f"can't be downloaded: {reason}") from error

    def _error(self, complaint: str) -> Exception:
        reason = f"The tokenizer `{self.name}` {complaint.rstrip('.')}."
        return self._tokenizers.as_error(self._config.error(self._spelling, reason))
