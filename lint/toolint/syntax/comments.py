"""Finds the comments of a file, and the lines that each comment applies to."""

from __future__ import annotations

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from toolint.project.files import suffix
from toolint.project.notebooks import is_python
from toolint.project.scripts import is_script
from toolint.syntax.positions import Lines

_PROSE_SUFFIXES = frozenset({".md", ".mdx", ".markdown", ".txt", ".j2", ".jinja", ".jinja2", ".html", ".xml"})
_FRONTMATTER = r"(?ms)\A\s*^---[ \t]*\n(.*?)^---[ \t]*$"
_JINJA = r"(?s)\{%[-+]?\s*raw\s*[-+]?%\}.*?(?:endraw|\Z)|(?P<comment>\{#.*?(?:#\}|\Z))"
_MARKDOWN = (
    r"(?ms)^[ \t>]*(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n.*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?P<ticks>`++)[^\n]*?(?P=ticks)|(?P<comment><!--.*?(?:-->|\Z))"
)
_TOML = r'''(?P<comment>#.*)|"""(?:[^\\]|\\[\s\S])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[][]'''


class Comment(NamedTuple):
    offset: int
    text: str  # with its delimiters
    lines: range  # what it is about


@dataclass
class _Outline:
    """All numbers are offsets in the source."""

    source: str
    comments: list[tuple[int, int]] = field(default_factory=list)
    strings: list[tuple[int, int]] = field(default_factory=list)  # covered whole from any of their lines
    blocks: list[tuple[int, int]] = field(default_factory=list)  # covered whole from their first or last line
    headed: list[tuple[int, int]] = field(default_factory=list)  # covered whole from their first line


def comments_in(file: str, source: str, containing: str) -> Iterator[Comment]:
    """A comment beside other text is about its own line, and one that stands alone about the next."""
    outline, lines = _outline(file, source), Lines(file, source)

    def line_at(offset: int) -> int:
        return lines.span(offset, offset).line

    strings, blocks, headed = (
        [(line_at(start), line_at(max(start, end - 1))) for start, end in spans]
        for spans in (outline.strings, outline.blocks, outline.headed)
    )
    characters = list(source)
    for start, end in outline.comments:
        characters[start:end] = re.sub(".", " ", source[start:end])
    bare = "".join(characters).split("\n")
    for start, end in sorted(outline.comments):
        if containing in source[start:end].lower():
            first = line_at(start)
            at = next((line for line in range(first, len(bare) + 1) if bare[line - 1].strip()), first)
            reach = [(first, line_at(end)), (at, at), *(each for each in strings if each[0] <= at <= each[1])]
            reach += [each for each in blocks if at in each] + [each for each in headed if at == each[0]]
            covered = range(min(each[0] for each in reach), max(each[1] for each in reach) + 1)
            yield Comment(start, source[start:end], covered)


def _outline(file: str, source: str) -> _Outline:
    outline, ending = _Outline(source), suffix(file)
    if is_python(file):
        _python(outline, Lines(file, source))
    elif is_script(file):
        _script(outline, file)
    elif ending in (".yaml", ".yml"):
        _yaml(outline, 0, len(source))
    elif ending == ".toml":
        _toml(outline)
    elif ending in _PROSE_SUFFIXES:
        _prose(outline, is_template=ending.startswith(".j"))
    elif ending != ".json":
        _other_language(outline, file)
    return outline


def _python(outline: _Outline, lines: Lines) -> None:
    opened: list[int] = []
    heads: list[int] = []  # the decorators and `def` above a body, which its docstring belongs with
    in_fstrings, after_string, starts_statement = 0, False, True
    with suppress(tokenize.TokenError, SyntaxError):  # what comes before the fault still counts
        for token in tokenize.generate_tokens(io.StringIO(outline.source).readline):
            kind = tokenize.tok_name[token.type]
            start, end = (lines.offset(line, column + 1) for line, column in (token.start, token.end))
            if kind == "COMMENT":
                outline.comments.append((start, end))
            if kind in ("COMMENT", "NL", "INDENT", "DEDENT"):
                continue
            in_fstrings += kind.endswith("STRING_START") - kind.endswith("STRING_END")
            is_string = "STRING" in kind or in_fstrings > 0
            if is_string:
                outline.strings.append((outline.strings.pop()[0] if after_string else start, end))
            elif token.string in ("(", "[", "{"):
                opened.append(start)
            elif token.string in (")", "]", "}") and opened:
                outline.blocks.append((opened.pop(), end))
            if starts_statement:
                if token.string in ("@", "def", "async", "class"):
                    heads.append(start)
                else:
                    outline.headed += [(head, end if is_string else heads[-1] + 1) for head in heads]
                    heads = []
            after_string, starts_statement = is_string, kind == "NEWLINE"


def _script(outline: _Outline, file: str) -> None:
    from toolint.syntax.script.parsing import Script

    script, lines = Script(file, outline.source), Lines(file, outline.source)
    kinds = {"comment": outline.comments, "string": outline.strings, "template_string": outline.strings}
    kinds |= dict.fromkeys(("arguments", "array", "object"), outline.blocks)
    pending = [script.root]
    while pending:
        node = pending.pop()
        pending += node.named_children
        is_joined = node.type == "binary_expression" and any(each.type.endswith("string") for each in node.children)
        if (found := outline.strings if is_joined else kinds.get(node.type)) is not None:
            _, line, column, end_line, end_column = script.span(node)
            found.append((lines.offset(line, column), lines.offset(end_line, end_column)))


def _yaml(outline: _Outline, first: int, last: int) -> None:
    import yaml

    source = outline.source[first:last]
    bare = list(source)
    with suppress(yaml.YAMLError):
        for token in yaml.scan(source, yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
                start, end = token.start_mark.index, token.end_mark.index
                outline.strings.append((first + start, first + start + len(source[start:end].rstrip())))
                if token.style in ("|", ">"):  # its header may hold a comment
                    start += len(source[start:end].partition("\n")[0])
                bare[start:end] = re.sub(".", "x", source[start:end])
    for match in re.finditer(r"(?<!\S)#.*", "".join(bare)):
        outline.comments.append((first + match.start(), first + match.end()))
    # A line heads those that are indented below it, and a key the list items at its own depth.
    above: list[tuple[tuple[int, bool], int]] = []
    for match in re.finditer(r"(?m)^( *)(-\s)?(?=[^\s#])", source):
        depth = (len(match[1]), bool(match[2]))
        while above and above[-1][0] >= depth:
            outline.headed.append((first + above.pop()[1], first + match.start()))
        above.append((depth, match.start()))
    outline.headed += [(first + start, last) for _, start in above]


def _toml(outline: _Outline) -> None:
    opened: list[int] = []
    for match in re.finditer(_TOML, outline.source):
        if match["comment"]:
            outline.comments.append(match.span())
        elif match[0] == "[":
            opened.append(match.start())
        elif match[0] != "]":
            outline.strings.append(match.span())
        elif opened:
            outline.blocks.append((opened.pop(), match.end()))


def _prose(outline: _Outline, *, is_template: bool = False) -> None:
    """Jinja takes its comments even out of Markdown's code, but in a file that may be plain docs they are quoted."""
    source, body = outline.source, 0
    if frontmatter := re.match(_FRONTMATTER, source):
        _yaml(outline, *frontmatter.span(1))
        body = frontmatter.end()
    code: list[tuple[int, int]] = []
    for match in re.compile(_MARKDOWN).finditer(source, body):
        (outline.comments if match["comment"] else code).append(match.span())
    outline.headed += code
    for match in re.compile(_JINJA).finditer(source, body):
        if match["comment"] and (is_template or not any(start < match.start() < end for start, end in code)):
            outline.comments.append(match.span())


def _other_language(outline: _Outline, file: str) -> None:
    from pygments import token
    from pygments.lexers import find_lexer_class_for_filename

    if (lexer := find_lexer_class_for_filename(file)) is None:
        return _prose(outline)
    for start, kind, text in lexer().get_tokens_unprocessed(outline.source):
        if token.is_token_subtype(kind, token.Comment):
            outline.comments.append((start, start + len(text.rstrip())))
        elif token.is_token_subtype(kind, token.String):
            continues = outline.strings and outline.strings[-1][1] == start
            outline.strings.append((outline.strings.pop()[0] if continues else start, start + len(text)))
    return None
