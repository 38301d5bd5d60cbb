"""What some work has learnt of a project. Its result holds for as long as the project gives the same answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from toolint.project.scans import Question
from toolint.project.store import EntryKind

if TYPE_CHECKING:
    from toolint.project.memo_store import Refusal
    from toolint.project.walk import ScopeFiles


class Search(NamedTuple):
    """Which files of a scope have a path that matches, and give a true answer."""

    named: tuple[str, ...]  # the paths of the walk that found the scope
    folder: str
    pattern: str
    question: Question | None  # None if the path alone decides


class BodiesRead(NamedTuple):
    """How a source file was read, if some of its function bodies were only searched."""

    skeleton: str  # the source without those bodies
    read: list[int]  # the ordinals of the other bodies
    end_lines: list[int]  # of all bodies
    names: list[str]  # that the unread ones don't spell
    patterns: list[str]  # that they don't match


class Record:
    def __init__(self) -> None:
        self.loaded: dict[str, bytes] = {}
        self.refused: dict[str, Refusal] = {}
        self.opened: set[str] = set()  # the files that were asked for by name, and not only met in a search
        self.used: set[str] = set()  # those of which every byte may matter
        self.answers: defaultdict[str, dict[Question, object]] = defaultdict(dict)  # by file
        self.outlined: dict[str, Callable[[], BodiesRead | None]] = {}  # None if all of the file was read after all
        self.kinds: dict[str, EntryKind | None] = {}
        self.names: defaultdict[str, set[str]] = defaultdict(set)  # by folder: those that were looked up
        self.patterns: defaultdict[str, set[str]] = defaultdict(set)  # by folder: those that it was listed by
        self.descents: dict[Question, list[str]] = {}
        self.descended: set[str] = set()  # the folders that those have looked into
        self.walks: dict[tuple[str, ...], Sequence[ScopeFiles]] = {}  # by their named paths
        self.scopes: dict[tuple[tuple[str, ...], str], Sequence[str]] = {}  # their paths, by walk and folder
        self.loadings: set[tuple[tuple[str, ...], str, str]] = (
            set()
        )  # a scope, and a pattern of which all files were loaded
        self.searches: dict[Search, Sequence[str]] = {}
        self.parts: list[Record] = []  # of shared work that this work has used
        self.is_whole = True  # False once the work depends on something that is not recorded here
