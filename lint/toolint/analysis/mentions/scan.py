"""Finds every word of a text that could be a tool's name, in linear time and without looking at any role."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property, lru_cache

from toolint.analysis.mentions.cues import Cues, word_list
from toolint.analysis.mentions.layout import Layout, Line
from toolint.analysis.mentions.spelling import Shape, shape_of
from toolint.model import HOLE

# The limit for one text. The largest context of any model holds about this many characters.
MAX_CHARACTERS = 4 * 2**20
MAX_LINES = 200_000
MAX_NAMES = 50_000

_REACH = 200  # how far a cue may stand from its name
_LETTER = "A-Za-z0-9_\u00c0-\u024f\u0300-\u036f\u1e00-\u1eff"
_TOKEN = rf"[{_LETTER}]+(?:-[{_LETTER}]+)*"
# What follows a word that heads an entry, or ends its line.
_AFTER_HEAD = r"[:：]| [-–—|]|[ \r]*(?:\n|$)"
# A word with no markup before it, and neither arguments nor the end of a head after it.
_PLAIN_WORD = rf"(?<![`*\"'“‘「『【«])(?:[A-Z]++(?![a-z])|[A-Za-z][a-z]*+)(?!\(|{_AFTER_HEAD}| {{4}})"
# A stretch of numbers and such words. None is a name unless a cue or a row of names says so.
_PROSE = rf"(?:[^{_LETTER}]*+(?:[0-9]++|{_PLAIN_WORD})(?![{_LETTER}-]|\.[A-Za-z]|\.?\Z))*+"
_ROW_GAP = 6  # characters between two names of a row
_DOTTED = rf"{_TOKEN}(?:\.[A-Za-z][\w-]*){{1,3}}(?![\w/]|\.\w)"
_PSEUDO_ARGUMENTS = r""" \{\s*["']?\w+["']?: [^{}]*\}"""  # as in `find { city: "Oslo" }`
_CLOSERS = {
    "`": "`",
    "*": "*",
    "_": "_",
    '"': '"',
    "'": "'",
    "“": "”",
    "‘": "’",
    "「": "」",
    "『": "』",
    "【": "】",
    "«": "»",
}
_ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_EMBEDDED_AFTER = rf"(?a)[\w)\]}} `{HOLE}]\.$|[@#$%{{<\\=]$|::$|--$|\{{ $|(?<![\w`)])/$"
_EMBEDDED_BEFORE = rf"(?a)\.[A-Za-z_*]|[@\\}}\[]|:[/:\w]|=(?!>)|-[*{{{HOLE}]|/(?![\w`])"
_ARROW = r"(?:→|⇒|➜|-+>|=>)"
_GLOSS = r"(?:\s?[(（][^()（）]{0,80}[)）])?"
_AND = r"(?:and/or|and then|and|or|nor|then|plus|y|o|ni|và|hoặc|[和与與及或跟とや]|以及|或者|または|および|[/&+、])"
_JOINT = rf"{_GLOSS}\s*(?:(?P<arrow>{_ARROW})|[,，]?\s*{_AND}|[,，])\s*(?:the\s+)?"
# An unmarked plain word is worth a look only beside one of these. Opening with `\W` is far quicker than with `\b`.
_NEAR_WORD = (
    r"(?i)\W(?=(?:call|calling|invoke|use|using|tools?:?|action:|herramienta|cụ|gọi)\s+([a-z])|([a-z]++)\s+tool\b)"
)
_NEAR_UNSPACED_WORD = r"(?i)[用叫具] ?(?=([a-z]))|(?<![a-z])([a-z]+)(?= ?(?:工具|ツール|を呼))"
_compiled = cache(re.compile)  # far quicker than the cache of `re`


class Form(Enum):
    """How a name is set off from the prose."""

    BARE = "bare"
    BACKTICK = "backtick"
    QUOTE = "quote"
    BOLD = "bold"
    EMBEDDED = "embedded"  # part of a longer piece of inline code, a path, a placeholder or an assignment


@dataclass(eq=False, slots=True)
class Candidate:
    name: str
    start: int
    end: int
    left: int  # with its markup
    right: int  # with its markup and arguments
    shape: Shape
    form: Form
    line: Line
    arguments: tuple[int, int] | None = None  # the brackets of `name(...)`
    heads_line: bool = False  # it opens a list item or a heading, or fills a table cell
    column: int = 0  # of a table
    run: Run = field(init=False)

    @property
    def in_code(self) -> bool:
        return self.line.kind == "code"

    @property
    def is_marked(self) -> bool:
        return self.form is not Form.BARE or self.arguments is not None


@dataclass(eq=False)
class Run:
    """Names in a row, as in "a, b or c" and "a → b", which share the words before and after."""

    scan: Scan
    members: list[Candidate]
    is_chain: bool = False
    previous: Run | None = None

    @cached_property
    def sentence(self) -> tuple[int, int]:
        return self.scan.layout.sentence_at(self.members[0].left, self.members[-1].right)

    @cached_property
    def before(self) -> str:
        left = self.members[0].left
        return plain(self.scan.text[max(self.sentence[0], left - _REACH) : left]).lstrip()

    @cached_property
    def after(self) -> str:
        right = self.members[-1].right
        return plain(self.scan.text[right : min(self.sentence[1], right + _REACH)]).rstrip()

    @property
    def around(self) -> str:
        """The sentence, with § for the names."""
        return f"{self.before}§{self.after}"


class Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.candidates: list[Candidate] = []
        self._lists: dict[tuple[object, ...], list[Candidate]] = {}
        self._last: Candidate | None = None  # the latest that may open or extend a row
        self.excess: str | None = None  # the limit that the text exceeds; such a text has no candidates
        if len(text) > MAX_CHARACTERS:
            self.excess = f"{MAX_CHARACTERS:,} characters"
        elif text.count("\n") > MAX_LINES:
            self.excess = f"{MAX_LINES:,} lines"
        else:
            self._find()

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.text)

    @cached_property
    def _inline(self) -> bytearray:
        """For each character, whether it is in inline code."""
        marks = bytearray(len(self.text))
        for found in re.finditer(r"(?<!`)(`{1,2})[^`\n]{1,300}\1(?!`)", self.text):
            marks[found.start() : found.end()] = b"\1" * len(found[0])
        return marks

    @cached_property
    def cues(self) -> Cues:
        return Cues(self.text)

    @cached_property
    def declared(self) -> frozenset[str]:
        """The functions that its code declares, as in `declare function size(path)`."""
        return frozenset(re.findall(r"(?m)^[ \t]*(?:\w+ ){0,2}(?:function|def) (\w+)[(<]", self.text))

    @cached_property
    def by_name(self) -> dict[str, list[Candidate]]:
        named: dict[str, list[Candidate]] = {}
        for candidate in self.candidates:
            named.setdefault(candidate.name, []).append(candidate)
        return named

    def siblings(self, candidate: Candidate) -> list[Candidate]:
        """The candidates at the same position in this one's list, table column or code sample, with this one."""
        return self._lists.get(_list_key(candidate), []) if _is_listed(candidate) else []

    def language_of(self, candidate: Candidate) -> str:
        """What the fence of its code sample says, such as "python"."""
        fence = candidate.line.lead
        return re.split("```|~~~", self.text[fence.body : fence.end])[-1] if fence else ""

    def lead_of(self, candidate: Candidate) -> str:
        """The sentence that introduces its list, or the head of its column."""
        lead = candidate.line.lead
        if lead is None or candidate.in_code:
            return ""
        if lead.kind == "row":
            cells = self.text[lead.body : min(lead.end, lead.body + 4 * _REACH)].split("|")
            return plain(cells[candidate.column]).strip() if candidate.column < len(cells) else ""
        start, _ = self.layout.sentence_at(max(lead.end - 1, 0), lead.end)
        return plain(self.text[max(start, lead.end - _REACH) : lead.end]).strip()

    def _find(self) -> None:
        cued, joint = self._cued_words(), _compiled(_JOINT)
        for token in self._tokens(sorted(cued)):
            last = self._last
            in_row = last is not None and self._extends_row(last, token)
            candidate = self._read(token, in_row or token.start() in cued)
            if candidate is None:
                continue
            if len(self.candidates) == MAX_NAMES:
                self.excess, self.candidates, self._lists = f"{MAX_NAMES:,} words that may be names", [], {}
                return
            self.candidates.append(candidate)
            if _is_listed(candidate):
                self._lists.setdefault(_list_key(candidate), []).append(candidate)
            if candidate.form is Form.EMBEDDED or (last and candidate.left < last.right):
                candidate.run = Run(self, [candidate])
                continue
            near = last is not None and candidate.left - last.right < _REACH
            link = joint.fullmatch(self.text, last.right, candidate.left) if last and near else None
            if last and link and not candidate.heads_line and not self._opens_clause(last, link[0]):
                candidate.run = last.run
                last.run.members.append(candidate)
                last.run.is_chain |= bool(link["arrow"])
            else:
                candidate.run = Run(self, [candidate], previous=last.run if last else None)
            self._last = candidate

    def _cued_words(self) -> set[int]:
        """Where they start."""
        starts = {found.start(found.lastindex or 0) - 1 for found in re.finditer(_NEAR_WORD, f" {self.text}")}
        if any(sign in self.text for sign in "用叫具ツを"):
            starts.update(found.start(found.lastindex or 0) for found in re.finditer(_NEAR_UNSPACED_WORD, self.text))
        return starts

    def _tokens(self, cued: list[int]) -> Iterator[re.Match[str]]:
        """Those that are worth a look. A dotted name comes whole, and then in its parts."""
        text, end, stops = self.text, 0, [*cued, len(self.text)]
        prose, tokens = _compiled(_PROSE), _compiled(_TOKEN)
        while True:
            may_extend_row = self._last is not None and end - self._last.right <= _ROW_GAP
            skipped = None if may_extend_row else prose.match(text, end, stops[bisect_left(stops, end)])
            if (token := tokens.search(text, skipped.end() if skipped else end)) is None:
                return
            start, end = token.span()
            is_first_part = text.startswith(".", end) and text[start - 1 : start] not in (".", "/")
            if is_first_part and (whole := _compiled(_DOTTED).match(text, start, end + _REACH)):
                yield whole
            yield token

    def _extends_row(self, last: Candidate, token: re.Match[str]) -> bool:
        """Whether a plain word is one more name, as in "tools: read_page, think and finish"."""
        return (
            token.start() - last.right <= _ROW_GAP
            and self.text[last.right : token.start()] in (", ", " and ", ", and ", " or ", ", or ", "、")
            and bool(re.match(r"[,.、。]| (?:and|or|tools)\b|\r?\n|$", self.text[token.end() : token.end() + 7]))
        )

    def _opens_clause(self, last: Candidate, joint: str) -> bool:
        """In "When you call a, b must be set" the comma ends a clause, and does not join two names."""
        if joint.strip() != ",":
            return False
        start = self.layout.sentence_at(last.left, last.right)[0]
        opening = self.text[start : min(start + _REACH, last.left)]
        return bool(re.fullmatch(r"(?i)\s*(?:if|when|after|before|once|for|in|with)\b[^,]*", opening))

    def _read(self, token: re.Match[str], cued: bool) -> Candidate | None:
        text, name = self.text, token[0]
        start, end = token.span()
        if len(name) > 4 and name[:2] == name[-2:] == "__" and "_" in name[2:-2]:  # bold, unlike `__init__`
            name, start, end = name[2:-2], start + 2, end - 2
        previous, following = text[start - 1 : start], text[end : end + 1]
        shape = shape_of(name)
        ordinary = shape is Shape.WORD and previous not in _CLOSERS and following != "(" and not cued
        if ordinary and not _compiled(_AFTER_HEAD).match(text, end, end + 4):
            return None
        if not name[0].isalpha() or name[-1] == "_" or not 1 < len(name) <= 128 or HOLE in (previous, following):
            return None
        if shape is Shape.WORD and name.lower() in word_list("function_words"):
            return None
        line = self.layout.line_at(start)
        call = re.match(_ARGUMENTS, text[end : end + 3 * _REACH]) if following == "(" else None
        if line.kind == "code" and start == line.body and following == " ":
            call = re.match(_PSEUDO_ARGUMENTS, text[end : end + 3 * _REACH])
        arguments = (end, end + call.end()) if call and call[0] not in ("(s)", "(es)") else None
        left, right, form = self._unwrap(start, arguments[1] if arguments else end)
        if self._is_embedded(start, end, left, right, form):
            form = Form.EMBEDDED
        candidate = Candidate(name, start, end, left, right, shape, form, line, arguments)
        if line.kind in ("item", "heading", "row") and form is not Form.EMBEDDED and left - line.body < 4 * _REACH:
            opening = text[line.body : left]
            candidate.column = opening.count("|") if line.kind == "row" else 0
            following = text[right : min(right + 8, line.end)]
            ends_entry = re.match(r"[*`]*(?: ?[:：,，(（|]| ?[-–—=]+>? | ?→|\.? *$)", following)
            opens = not any(map(str.isalnum, opening.rpartition("|")[2] if line.kind == "row" else opening))
            candidate.heads_line = opens and bool(ends_entry or form is Form.BACKTICK or "_" in name or arguments)
        if (ordinary and not candidate.heads_line) or (shape is Shape.WORD and not name.isascii()):
            return None
        is_set_off = candidate.is_marked or candidate.heads_line or cued
        if shape is Shape.DOTTED:  # most are files, hosts and members
            return candidate if is_set_off and form is not Form.EMBEDDED else None
        return candidate if is_set_off or shape is not Shape.WORD else None

    def _unwrap(self, left: int, right: int) -> tuple[int, int, Form]:
        text, form = self.text, Form.BARE
        while left and right < len(text) and _CLOSERS.get(text[left - 1]) == text[right]:
            if form in (Form.BARE, Form.BOLD):
                form = {"`": Form.BACKTICK, "*": Form.BOLD, "_": Form.BOLD}.get(text[right], Form.QUOTE)
            left, right = left - 1, right + 1
        return left, right, form

    def _is_embedded(self, start: int, end: int, left: int, right: int, form: Form) -> bool:
        text = self.text
        before, after = text[max(left - 2, 0) : left], text[right : right + 3]
        if self._inline[start] and form is not Form.BACKTICK and not (before[-1:] == "`" and text[end] == "("):
            return True
        if _compiled(_EMBEDDED_AFTER).search(before):
            return True
        if _compiled(_EMBEDDED_BEFORE).match(after):
            return True
        if form is Form.QUOTE and after[:1] == ":" and text[right - 1] in "\"'":
            return True
        if form is Form.BARE and after[:1] == "*" and "*" not in text[max(left - 80, 0) : left]:
            return True
        if "/" in (before[-1:], after[:1]):  # "a_b/c_d" is two names, but "docs/a_b" is a path
            path = (
                re.split(r"[^\w/.]", text[max(start - 80, 0) : start])[-1]
                + re.split(r"[^\w/.]", text[start : end + 80])[0]
            )
            return any(part and (shape_of(part) is Shape.WORD or "." in part) for part in path.rstrip(".").split("/"))
        return False


def _is_listed(candidate: Candidate) -> bool:
    is_call = candidate.arguments is not None and candidate.form is not Form.EMBEDDED
    return is_call if candidate.in_code else candidate.heads_line


def _list_key(candidate: Candidate) -> tuple[object, ...]:
    line = candidate.line
    return (line.lead,) if candidate.in_code else (line.lead, line.kind, line.depth, candidate.column)


def plain(context: str) -> str:
    """The form in which cues read a text."""
    bare = context.replace("*", "").replace("`", "").replace("’", "'")
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", bare)).lower()


def possible_names(text: str) -> set[str]:
    """Those of its candidates, among all its other words. That is far quicker than a scan."""
    found = set(_compiled(_TOKEN).findall(text))
    if len(found) > MAX_NAMES:
        return set(scan(text).by_name)
    found.update([name[2:-2] for name in found if name.startswith("__")])
    return found.union(_compiled(rf"(?<![{_LETTER}./])(?<![{_LETTER}]-)(?=({_DOTTED}))").findall(text))


@lru_cache(maxsize=1 << 14)
def scan(text: str) -> Scan:
    """Cached, since roles share texts."""
    return Scan(text)
