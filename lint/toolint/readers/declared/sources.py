"""Reads the files, `module:name` references and `mcp:NAME` servers that a `[[role]]` table lists."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from toolint.config.file import is_reference
from toolint.model import Fault, Gap, Offer, Span, Text
from toolint.project.files import Unreadable, suffix
from toolint.project.scripts import is_script
from toolint.readers.context import Context
from toolint.readers.declared.references import faults_for, reference_to
from toolint.readers.declared.tool_sources import declared_tools
from toolint.readers.files.loaders import JINJA_SUFFIXES, file_prompt, inline_prompt
from toolint.readers.mcp.links import McpLinks
from toolint.syntax.documents import PARSERS, load_document, span_of, text_of
from toolint.syntax.frontmatter import read_frontmatter

if TYPE_CHECKING:
    from toolint.readers.declared.code import CodeReference
    from toolint.readers.declared.script_code import ScriptReference

_PROSE_SUFFIXES = JINJA_SUFFIXES | {".md", ".mdx", ".txt", ".rst", ".prompt", ".hbs", ".mustache", ".tmpl", ".liquid"}


class SourceReader:
    """Each tools file is read once, so that roles share its Tools."""

    def __init__(self, context: Context, links: McpLinks) -> None:
        self._context = context
        self._links = links
        self._tools: dict[str, list[Offer | Gap]] = {}
        self._messages: dict[str, list[Text] | None] = {}
        self.faults: list[Fault] = []
        self.reads: set[str] = set()  # the caller empties it between roles

    @property
    def tool_sources(self) -> Iterable[str]:
        return self._tools.keys()

    def expanded(self, entries: Iterable[str]) -> list[str]:
        """References as they are, and globs as the files that they match, each once."""
        config, files = self._context.config, self._context.files
        found = (config.sources(files, entry) for entry in entries)
        return list(dict.fromkeys(source for sources in found for source in sources))

    def prompts(self, source: str, variables: Mapping[str, object]) -> list[Text]:
        with self._reading(source):
            if not is_reference(source):
                return [self._file_prompt(source, variables)]
            return [inline_prompt(self._context, self._reference(source).text(variables), variables)]
        return []

    def messages(self, source: str, variables: Mapping[str, object]) -> list[Text]:
        if is_reference(source) or suffix(source) in _PROSE_SUFFIXES:
            return self.prompts(source, variables)
        with self._reading(source):
            if source not in self._messages:
                self._messages[source] = self._strings_in(source)
            found = self._messages[source]
            return self.prompts(source, variables) if found is None else found
        return []

    def tools(self, source: str) -> list[Offer | Gap]:
        with self._reading(source):
            if source.startswith("mcp:"):
                at = span_of(source, Span(self._context.config.file or ""))
                return self._links.named(source.removeprefix("mcp:"), at)
            if is_reference(source):
                self._reference(source)
            if source not in self._tools:
                self._tools[source] = declared_tools(self._context, source)
            return self._tools[source]
        return [Gap(self.faults[-1].span, f"{self.faults[-1].file} can't be read")]

    def _file_prompt(self, path: str, variables: Mapping[str, object]) -> Text:
        if is_script(path):
            example = f"{path.rpartition('/')[2]}:SYSTEM_PROMPT"
            advice = f"Name the prompt in it, as in `{example}`, or list the file under `messages`"
            raise Unreadable(path, f"it is listed under `prompts`, but is source code. {advice}")
        if suffix(path) == ".md" and (parts := read_frontmatter(self._context.files, path)).data:
            return inline_prompt(self._context, parts.body, variables)
        return file_prompt(self._context, path, variables)

    def _strings_in(self, path: str) -> list[Text] | None:
        from toolint.readers.files.string_literals import is_prose, string_literals

        files = self._context.files
        if suffix(path) in PARSERS:
            texts = filter(is_prose, _values(load_document(files, path)))
            return [inline_prompt(self._context, text) for text in texts]
        return string_literals(path, files.read_source(path))

    def _reference(self, spelling: str) -> CodeReference | ScriptReference:
        reference = reference_to(self._context, spelling)
        self.reads |= reference.files
        return reference

    @contextmanager
    def _reading(self, source: str) -> Iterator[None]:
        """An unreadable file is a finding, and does not stop the rest."""
        known = faults_for(self._context, source) if is_reference(source) else []
        mark = len(known)
        if not is_reference(source):
            self.reads.add(source)
        try:
            yield
        except Unreadable as error:
            self.faults.append(error.fault)
            self.reads.add(error.fault.span.file)
        else:
            self.faults += known[mark:]


def _values(data: object) -> Iterator[Text]:
    if isinstance(data, str):
        yield text_of(data)
    elif isinstance(data, (dict, list)):
        for part in data.values() if isinstance(data, dict) else data:
            yield from _values(part)
