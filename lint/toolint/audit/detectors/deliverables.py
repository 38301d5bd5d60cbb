"""Collects the files that a session says it wrote, so that a rule can look for them in the workspace."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from toolint.audit.detectors.claims import own_words
from toolint.audit.ledger import At, Call, Deliverable, Ledger
from toolint.audit.markers import entries, marker
from toolint.audit.quoting import passage_within

_MOST_FILES = 200
_MOST_CALLS = 100  # the latest, which may show where a file went
_CALL_KEPT = 600  # characters of each argument
_LONGEST_LINE = 2000
_MOST_VERBS = 6  # of a sentence
_PATH_KEYS = ("path", "file_path", "filePath", "filename", "file_name", "file", "target_file")
_CONTENT_KEYS = ("content", "contents", "file_text", "text", "data")
_ENDING = rf"\.(?i:{'|'.join(entries('files', 'endings'))})"
# In backticks or quotes a path may hold spaces. Of a link, only the target counts.
_PATH = (
    rf"\[[^\[\]\n]{{0,250}}\]\((?:sandbox:|file://)?((?!\w+://)[^)\s]{{1,250}}{_ENDING})(?:[#:]L?\d+)?\)"
    rf"|[`\"“「]((?![^`\"]*://)[^`\"“”「」\n*<>{{}}$]{{1,250}}{_ENDING})[`\"”」]|'([\w./-]{{1,250}}{_ENDING})'"
    rf"|(?<![\w./\\:@*<{{$\[>}}-])(?![A-Z]\w+\.js\b)((?:[A-Za-z]:)?[\w./\\~-]{{1,250}}{_ENDING})(?![A-Za-z0-9_/(]|\.\w)"
)
_FOLDER = r"(?<![\w.:/])(?:~?/|[A-Za-z]:\\)[\w./\\~-]+"
_is_absolute = re.compile(r"[/~]|[A-Za-z]:[/\\]").match


class Deliverables:
    __slots__ = ("_calls", "_files")

    def __init__(self) -> None:
        self._files: dict[str, Deliverable] = {}  # by the last part of the path
        self._calls: deque[tuple[str, str]] = deque(maxlen=_MOST_CALLS)  # the names in each, and its values

    def see(self, call: Call, session: str) -> None:
        """Any call that worked."""
        arguments, is_write = call.arguments, "writes" in call.tool.purposes
        names = " ".join((call.tool.name, *map(str, arguments)))
        path = next(filter(None, map(arguments.get, _PATH_KEYS)), None) if is_write else None
        if type(path) is str:
            self._calls.append((names, path[:_CALL_KEPT]))
            content = next(filter(None, map(arguments.get, _CONTENT_KEYS)), None)
            if type(content) is str and content.strip() and not marker("files", "own_store").search(names):
                self._keep(Deliverable(session, call.tool.name, call.at, path=path))
            return
        values = "\n".join(str(value)[:_CALL_KEPT] for value in arguments.values())[: 2 * _CALL_KEPT]
        self._calls.append((names, values))
        if self._files and marker("files", "removes").search(said := f"{call.tool.name} {arguments}"):
            # What is removed may be a folder or a pattern, so only a file that was announced outlasts that.
            self._files = {
                name: each for name, each in self._files.items() if each.is_announced and not _touches(said, each.path)
            }

    def hear(self, closing: str, session: str, at: At) -> None:
        if not re.search(_ENDING, closing):
            return
        prose = own_words(closing).replace("**", "")
        for named, sentence in _announced(prose):
            if (path := self._placed(named)) is not None:
                writer = self._files.get(_last_part(path))
                tool, said = writer.tool if writer else None, passage_within(prose, sentence)
                self._keep(Deliverable(session, tool, at, said, path=path, sentence=sentence, is_announced=True))

    def report(self, ledger: Ledger) -> None:
        for deliverable in self._files.values():
            ledger.deliverables.add(deliverable, deliverable.path)
        self._files = {}
        self._calls.clear()

    def _keep(self, deliverable: Deliverable) -> None:
        if len(self._files) < _MOST_FILES:
            self._files[_last_part(deliverable.path)] = deliverable

    def _placed(self, path: str) -> str | None:
        """A message often shortens a path that a call has in full. None if the file was cleared away or sent off."""
        name = _last_part(path)
        stem = name.rpartition(".")[0].lower()
        is_stored = marker("files", "own_store").fullmatch(stem)  # as `SKILL.md` is, by a tool that manages skills
        for names, values in reversed(self._calls):
            if is_stored and stem in names.partition(" ")[0].lower() and not _is_absolute(path):
                return None
            above, is_named, _ = values.rpartition(name)
            if not is_named or re.match(r"[\w-]", above[-1:]):
                continue
            command = re.split(r"\n|;|&&", above)[-1]
            if marker("files", "removes").search(f"{names.partition(' ')[0]} {command}"):
                return None
            if re.search(r"\b(?:ssh|scp|docker|kubectl) ", above):
                return None
            if marker("files", "own_store").search(names):
                if " " not in command:  # otherwise it is only spoken of
                    return None
                continue
            full = re.split(r"[\s\"'`=<>(;,]", command)[-1] + name
            if not _is_absolute(full) and (folder := re.search(rf"\bcd [\"']?({_FOLDER})", above)):
                full = f"{folder[1].rstrip('/')}/{full}"
            if _is_absolute(full) and not full.startswith("//") and not _is_absolute(path):
                return full
        writer = self._files.get(name)
        return writer.path if writer and _is_absolute(writer.path) and not _is_absolute(path) else path


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _touches(removal: str, path: str) -> bool:
    parts = (part for part in re.split(r"[/\\]", path) if part.strip("."))
    return bool(re.search(r"\*|\bgit ", removal)) or any(part in removal for part in parts)


def _announced(text: str) -> Iterator[tuple[str, str]]:
    lead: str | None = None  # of the list that we are in
    depth: int | None = None  # of its items; deeper ones only describe them
    for line in filter(str.strip, text.split("\n")):
        if lead is not None and (item := re.match(r"(\s*)(?:[-*•]|\d+\.) [^\w`\"\[/.~]*", line)):
            depth = len(item[1]) if depth is None else depth
            if len(item[1]) >= depth:
                if len(item[1]) == depth and (first := re.match(_PATH, line[item.end() : 300])):
                    rest = line[item.end() + first.end() : _LONGEST_LINE]
                    if not marker("files", "did_not", "not_kept").search(rest):
                        yield from ((path, line) for path in _in_folder([_path(first)], lead))
                continue
        lead = depth = None
        may_list = line.rstrip().endswith((":", "：")) or line.startswith("#")
        if not (may_list or re.search(_ENDING, line)) or not marker("files", "needs").search(line):
            continue
        for sentence in filter(None, re.split(r"(?<=[.!?;])\s+|[。！；]|(?<=？)|，(?=[请請])", line[:_LONGEST_LINE])):
            words, paths = _without_paths(sentence)
            lead = None
            if not (paths or may_list) or marker("files", "did_not", "not_kept").search(words):
                continue
            if paths:
                yield from ((path, sentence) for path in _in_folder([paths[n] for n in _outputs(words)], words))
            elif _opens_list(words):
                lead = words


def _without_paths(sentence: str) -> tuple[str, list[str]]:
    """With § for each."""
    paths: list[str] = []

    def take(found: re.Match[str]) -> str:
        path = _path(found)
        # Chinese puts no space before a name.
        words = re.match(r"[^\x00-\x7f]*(?:[到至为為在了]|[生写寫创創][成入建])", path) if found[0] == path else None
        paths.append(path[words.end() :] if words else path)
        return f"{words[0] if words else ''}§"

    sentence = sentence.replace("§", "")
    return re.sub(_PATH, take, sentence) if re.search(_ENDING, sentence) else sentence, paths


def _said_done(words: str) -> Iterator[tuple[re.Match[str], bool]]:
    """Each verb that tells of finished work, and whether its subject is what was written."""
    for verb in islice(marker("files", "wrote").finditer(words), _MOST_VERBS):
        before = words[: verb.start()]
        if re.match(r" (?:by|(?:on|in) (?:\w+ )?\d)", words[verb.end() :]):  # by whom, or when
            continue
        if marker("files", "done").match(verb[0]):
            yield verb, before.endswith(("§ ", "已"))
        elif verb[0].isascii() and marker("files", "done_before").search(before):
            yield verb, False
        elif _is_passive(before, verb[0], words[verb.end() :]):
            yield verb, True


def _is_passive(before: str, verb: str, after: str) -> bool:
    if verb in ("saved", "written") and marker("files", "present_before").search(before):
        return not after.startswith(" to")  # as a program does each time
    return (verb.isascii() or "已" in before) and bool(marker("files", "passive_before").search(before))


def _outputs(words: str) -> list[int]:
    """Which of the sentence's paths were written. In "a summary of § to §" it is the second."""
    outputs: list[int] = []
    for verb, is_passive in _said_done(words):
        first = words.count("§", 0, verb.start())
        clause = marker("files", "ends_clause").split(words[verb.end() :])[0]
        sends = bool(marker("files", "sends").match(verb[0]))
        found: list[int] = []
        has_source = False
        for number, gap in enumerate(clause.split("§")[:-1], first):
            if found[-1:] == [number - 1] and marker("files", "joint").fullmatch(gap):
                found.append(number)
                continue
            has_source = has_source or bool(marker("files", "source").search(gap))
            is_named = not has_source or bool(re.search(r"(?i)(?:\b(?:at|called|named)|saved as) $", gap))
            if (
                (number == first and marker("files", "object").fullmatch(gap))
                or (is_named and marker("files", "place").search(gap))
                or (sends and marker("files", "destination").search(gap))
            ):
                found.append(number)
        if not found and is_passive and first:
            found = _subjects(words[: verb.start()])
        outputs += found
    return sorted(set(outputs))


def _subjects(before: str) -> list[int]:
    """The paths that stand right before a passive verb, unless they only qualify its subject."""
    *gaps, last = before.split("§")
    if not marker("files", "after_subject").fullmatch(last):
        return []
    start = len(gaps) - 1
    while start and marker("files", "joint").fullmatch(gaps[start]):
        start -= 1
    clause = re.split(r"[,:，：]", gaps[start])[-1]
    return [] if marker("files", "source").search(clause) else list(range(start, len(gaps)))


def _opens_list(words: str) -> bool:
    rest = (f"{words[: verb.start()]}{words[verb.end() :]}" for verb, _ in _said_done(words))
    return any(map(marker("files", "list_lead").search, rest))


def _in_folder(paths: list[str], words: str) -> Iterator[str]:
    """The words around a bare name may say which folder it is in."""
    folder = re.search(rf"\b(?:in|under|to|at) (?:the )?`?({_FOLDER})", words)
    for path in paths:
        # With a space, it may be a command that runs the file.
        if not marker("files", "stand_in").search(path) and not re.match(r"(?:\w+ -|(?:python3?|node|bash|sh) )", path):
            yield f"{folder[1].rstrip('./')}/{path}" if folder and not _is_absolute(path) else path


def _path(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]
