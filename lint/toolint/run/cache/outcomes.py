"""Keeps what a check printed. To print it again takes neither the readers nor the rules."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toolint.errors import ConfigError
from toolint.project.dropped_words import dropped_words
from toolint.project.files import Files
from toolint.project.layout import Layout, is_counted, walker
from toolint.project.scans import has_match
from toolint.run.cache import Cache, entries
from toolint.run.cache.digests import digest
from toolint.run.cache.stamp import build_stamp
from toolint.syntax.ignores import IGNORE_SIGN

if TYPE_CHECKING:
    from toolint.run.result import Report

# Stands for the number of files in a stored output, since a new file changes nothing else.
_COUNT = 918_273_645_546_372


class Outcome(NamedTuple):
    output: str
    failed: bool


class Request(NamedTuple):
    """A run in the working directory, with all that it reads other than through `Files`."""

    paths: Sequence[str]
    options: Mapping[str, object]  # as JSON can hold them
    located: Sequence[str] = ()  # files of the project that options name
    read: Sequence[str] = ()  # files that options name, which may lie anywhere
    uses_variables: bool = False


class Slot:
    """The place of one request's outcome. Raises OSError."""

    def __init__(self, request: Request, cache: Cache) -> None:
        self._request, self._cache = request, cache
        self._file = cache.home / f"{digest([os.path.realpath('.'), str(cache.root), request])}.outcome"
        self._key = _key(request)

    def load(self) -> Outcome | None:
        files = Files(self._cache.root)
        try:
            opened = entries.load(self._file, self._key, Layout(files, (), walker(files, _exclusions(files))))
        except ConfigError:
            return None
        if opened is None:
            return None
        output, failed, named, (keys, dropped), count, loaded = opened.result
        if any(_may_show(output, each) for each in opened.moves):
            return None
        if digest(dropped) != digest(dropped_words(files.root, "HEAD").among(set(keys))):
            return None
        layout, before, now = Layout(files, named), set(loaded), set(opened.loaded)
        if any(files.scan(path, has_match, IGNORE_SIGN) for path in now - before):  # it may be reported as unused
            return None
        more = sum(is_counted(layout, path) * (1 if path in now else -1) for path in before ^ now)
        if more and min(count, count + more) < 2:  # one file is worded otherwise
            return None
        count += more
        return Outcome(output.replace(f"{_COUNT:,}", f"{count:,}").replace(str(_COUNT), str(count)), failed)

    def save(self, report: Report, render: Callable[[Report], str]) -> None:
        from dataclasses import replace

        survey = report.survey
        if survey.file_count > 1:
            report = replace(report, survey=replace(survey, file_count=_COUNT))
        output, words = render(report), report.words_used and report.words_used()
        of_scopes, own = self._cache.scopes.inputs, entries.inputs_of(survey.files)
        try:
            is_settled = survey.files.root == self._cache.root and _key(self._request) == self._key
        except OSError:
            return
        if is_settled and own is not None and of_scopes is not None:
            loaded = [path for each in (*of_scopes, *own) for path in each.answers["loaded"]]
            result = [output, report.failed, survey.named, words, survey.file_count, loaded]
            entries.save(self._file, self._key, [*of_scopes, *own], result)


def _may_show(output: str, file: str) -> bool:
    """Whether the output may give a place in a file. Formats escape all but plain names, each in its own way."""
    name = file.rpartition("/")[2]
    return name in output or not re.fullmatch(r"[\w.-]+", name, re.ASCII)


def _exclusions(files: Files) -> Callable[[str], bool]:
    from toolint.config.file import Configs

    return Configs(files).excludes


def _key(request: Request) -> str:
    return digest(
        [
            build_stamp(),
            request,
            [(os.path.realpath(path), os.path.isdir(path)) for path in (".", *request.paths, *request.located)],
            [(os.path.realpath(path), digest(Path(path).read_bytes())) for path in request.read],
            sorted(name for name, value in os.environ.items() if value) if request.uses_variables else None,
        ]
    )
