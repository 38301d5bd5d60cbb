"""All else that a result has learnt of a project, as JSON, and whether the project still gives the same answers.

A question is asked again only of what has changed: an edited file, a folder with another listing, a file that is new.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypedDict

from toolint.project.descents import DESCENTS
from toolint.project.files import Files
from toolint.project.layout import Layout
from toolint.project.memo_store import MemoStore, Refusal
from toolint.project.record import BodiesRead, Record
from toolint.project.scans import SCANS, Question
from toolint.project.walk import ScopeFiles
from toolint.run.cache.anchors import Held, Moves
from toolint.run.cache.digests import digest


class _Descents(TypedDict):
    descents: list[list[Any]]  # a question, its arguments, and the digest of the answer
    descended: dict[str, str]  # the digest of each listing that they looked at


class Answers(_Descents):
    """Scopes and questions are given by their numbers in the lists here."""

    loaded: dict[str, str]  # the digest of each file
    opened: list[str]
    refused: dict[str, str]
    kinds: dict[str, str | None]
    folders: dict[str, list[Any]]  # the digest of the listing, the names, the patterns, the digest of their answers
    walks: list[list[Any]]  # the named paths, and the digest of the scopes
    scopes: list[list[Any]]  # the named paths, the folder, the paths
    loadings: list[list[Any]]  # a scope, and a pattern
    searches: list[list[Any]]  # a scope, a pattern, and a question or None
    found_by: dict[str, str]  # by file: the digest of the numbers of the searches that find it
    questions: list[Question]
    scanned: dict[str, list[Any]]  # by file: questions, and the digest of their answers
    outlines: dict[str, list[Any]]  # the last three fields of BodiesRead


def answers_of(record: Record, outlines: Mapping[str, BodiesRead], store: MemoStore) -> Answers:
    scopes = {key: number for number, key in enumerate(record.scopes)}
    found_by: defaultdict[str, list[int]] = defaultdict(list)
    for number, found in enumerate(record.searches.values()):
        for path in found:
            found_by[path].append(number)
    questions: dict[Question, int] = {}
    scanned = {
        path: [[questions.setdefault(each, len(questions)) for each in known], digest(list(known.values()))]
        for path, known in record.answers.items()
        if path not in record.used
    }
    return Answers(
        loaded={path: digest(data) for path, data in record.loaded.items()},
        opened=sorted(record.opened),
        refused={path: _digest_of_refusal(refusal) for path, refusal in record.refused.items()},
        kinds=dict(record.kinds),
        folders={
            folder: _folder(store, folder, sorted(record.names[folder]), sorted(record.patterns[folder]))
            for folder in sorted({*record.names, *record.patterns})
        },
        **_descents(record, store),
        walks=[[named, _digest_of_scopes(found)] for named, found in record.walks.items()],
        scopes=[[*key, paths] for key, paths in record.scopes.items()],
        loadings=[[scopes[named, folder], pattern] for named, folder, pattern in sorted(record.loadings)],
        searches=[[scopes[each.named, each.folder], each.pattern, each.question] for each in record.searches],
        found_by={path: digest(numbers) for path, numbers in found_by.items()},
        questions=list(questions),
        scanned=scanned,
        outlines={path: list(each[2:]) for path, each in outlines.items()},
    )


def answered_alike(known: Answers, held: Held, layout: Layout) -> tuple[Answers, dict[str, Moves]] | None:
    """The record as it would be made now, and how the lines of edited files have moved. None if an answer differs."""
    store = layout.files.store
    scopes = [_paths_of(layout, named, folder) for named, folder, _ in known["scopes"]]
    come_or_gone = {path for (*_, old), new in zip(known["scopes"], scopes, strict=True) for path in new.keys() ^ old}
    if not come_or_gone.isdisjoint([*known["opened"], *known["refused"]]) or not _finds_the_same(known, layout):
        return None
    folders = {folder: _folder(store, folder, each[1], each[2], each) for folder, each in known["folders"].items()}
    if any(folders[folder][-1] != each[-1] for folder, each in known["folders"].items()):
        return None
    if (descents := _descents_now(known, layout.files.view())) is None:
        return None
    paths = [path for path in known["loaded"] if path not in come_or_gone]
    paths += (path for path in sorted(come_or_gone) if _is_loaded(known, scopes, path))
    contents = {path: data for path in paths if isinstance(data := store.read(path), bytes)}
    if len(contents) < len(paths):
        return None
    loaded = {path: digest(data) for path, data in contents.items()}
    changed = come_or_gone.union(path for path in loaded if loaded[path] != known["loaded"].get(path))
    if not all(_is_alike(known, scopes, path, contents.get(path, b"")) for path in changed):
        return None
    if not all(edited.holds_nothing(*known["outlines"][path][1:]) for path, edited in held.edited.items()):
        return None
    moves = {path: Moves(known["outlines"][path][0], edited) for path, edited in held.edited.items()}
    outlines = known["outlines"] | {
        path: [[body.end_line for body in edited.bodies], *known["outlines"][path][1:]]
        for path, edited in held.edited.items()
    }
    listed = [[*old[:2], list(new)] for old, new in zip(known["scopes"], scopes, strict=True)]
    return {**known, **descents, "loaded": loaded, "folders": folders, "scopes": listed, "outlines": outlines}, moves


def _finds_the_same(known: Answers, layout: Layout) -> bool:
    store = layout.files.store
    return (
        all(_digest_of_scopes(layout.walk(tuple(named))) == scopes for named, scopes in known["walks"])
        and all(store.kind(path) == kind for path, kind in known["kinds"].items())
        and all(_digest_of_refusal(store.read(path)) == refusal for path, refusal in known["refused"].items())
    )


def _descents(record: Record, store: MemoStore) -> _Descents:
    return _Descents(
        descents=[[*asked, digest(found)] for asked, found in record.descents.items()],
        descended={folder: digest(store.listing(folder)) for folder in sorted(record.descended)},
    )


def _descents_now(known: _Descents, files: Files) -> _Descents | None:
    if all(digest(files.store.listing(folder)) == listing for folder, listing in known["descended"].items()):
        return _Descents(descents=known["descents"], descended=known["descended"])
    are_alike = all(digest(files.descend(DESCENTS[name], *given)) == found for name, given, found in known["descents"])
    return _descents(files.record, files.store) if are_alike else None


def _paths_of(layout: Layout, named: list[str], folder: str) -> dict[str, None]:
    return dict.fromkeys(next((each.paths for each in layout.walk(tuple(named)) if each.folder == folder), ()))


def _is_loaded(known: Answers, scopes: Sequence[Collection[str]], path: str) -> bool:
    return any(path in scopes[scope] and re.search(pattern, path) for scope, pattern in known["loadings"])


def _is_alike(known: Answers, scopes: Sequence[Collection[str]], path: str, data: bytes) -> bool:
    """Whether a file that is new, gone or edited is found by the same searches, and gives the same answers."""
    matching = {each for each in {pattern for _, pattern, _ in known["searches"]} if re.search(each, path)}
    finding = [
        number
        for number, (scope, pattern, question) in enumerate(known["searches"])
        if pattern in matching and path in scopes[scope] and (question is None or _answer(question, data))
    ]
    asked, said = known["scanned"].get(path, ([], digest([])))
    again = [_answer(known["questions"][number], data) for number in asked]
    return digest(finding) == known["found_by"].get(path, digest([])) and digest(again) == said


def _answer(question: Question, data: bytes) -> object:
    name, arguments = question
    return SCANS[name](data, *arguments)


def _folder(store: MemoStore, folder: str, names: list[str], patterns: list[str], known: Any = None) -> list[Any]:
    listing = store.listing(folder)
    if known and known[0] == digest(listing):
        return list(known)
    found = (*names, *(name for pattern in patterns for name in listing if re.fullmatch(pattern, name)))
    return [digest(listing), names, patterns, digest([(name, listing.get(name)) for name in found])]


def _digest_of_scopes(scopes: Iterable[ScopeFiles]) -> str:
    return digest([(each.folder, each.unlisted) for each in scopes])


def _digest_of_refusal(refusal: Refusal | bytes) -> str:
    return digest([refusal.reason, digest(refusal.opening)] if isinstance(refusal, Refusal) else None)
