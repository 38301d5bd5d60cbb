"""Keeps the tokenizers that a run has opened in memory, so that each is loaded once."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from toolint.config.file import Config
from toolint.errors import ConfigError
from toolint.project.files import Files

if TYPE_CHECKING:
    from toolint.analysis.tokens.exact import Tokenizer


class TokenizerCache:
    """Opens each configured tokenizer once, when it is first needed.

    That may be while a report is written, so `as_error` says what to raise for a bad one.
    """

    def __init__(self, files: Files, as_error: Callable[[ConfigError], Exception], *, download: bool = False) -> None:
        self.files = files
        self.as_error = as_error
        self.download = download
        self._opened: dict[tuple[str, str], Tokenizer] = {}

    def named(self, name: str, config: Config) -> Tokenizer:
        from toolint.analysis.tokens.exact import Tokenizer

        self.files.record.is_whole = False  # the count depends on optional packages and on the hub's cache
        key = (config.folder, str(name))
        if key not in self._opened:
            self._opened[key] = Tokenizer(name, config, self)
        return self._opened[key]
