"""The names that a module declares, imports and exports, read off its top-level statements."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from toolint.syntax.script.literals import string_value
from toolint.syntax.script.parsing import Script
from toolint.syntax.script.trees import declared_names, field, has_keyword, parts, spelling

DEFAULT = "default"  # also the variable that holds an unnamed default export, since no real one can have this name
WHOLE = "*"


class Imported(NamedTuple):
    specifier: str
    name: str  # or WHOLE


class Outline:
    def __init__(self, script: Script) -> None:
        self.statements: list[Node] = []  # those that do something when the module runs
        self.declarations: dict[str, Node] = {}
        self.imports: dict[str, Imported] = {}  # by the variable
        self.exports: dict[str, str | Imported] = {}  # a variable of its own, or another module's export
        self.stars: list[str] = []  # the specifiers of `export * from`
        self.effects: list[str] = []  # those of `import "./x"`
        for statement in parts(script.root):
            self._add(statement)

    def _add(self, statement: Node) -> None:
        kind = statement.type
        if kind == "import_statement":
            self._add_import(statement)
        elif kind == "export_statement":
            self._add_export(statement)
        elif kind == "ERROR":  # the parser may wrap sound statements in it
            for inner in parts(statement):
                if inner.type.endswith(("_statement", "_declaration")):
                    self._add(inner)
        elif kind not in (
            "ambient_declaration",
            "function_signature",
            "interface_declaration",
            "type_alias_declaration",
        ):
            self.declarations.update(dict.fromkeys(declared_names(statement), statement))
            self.statements.append(statement)

    def _add_import(self, statement: Node) -> None:
        clause, *_ = parts(statement)
        source = field(statement, "source") or field(clause, "source")
        if source is None or has_keyword(statement, "type"):
            return
        specifier = string_value(source)
        if clause == source:
            self.effects.append(specifier)
        for part in parts(clause):
            if part.type == "identifier":
                self.imports[spelling(part)] = Imported(specifier, DEFAULT)
            elif part.type == "namespace_import":
                self.imports[spelling(part.named_child(0))] = Imported(specifier, WHOLE)
            elif part.type == "named_imports":
                self.imports.update({alias: Imported(specifier, name) for name, alias in _renames(part)})

    def _add_export(self, statement: Node) -> None:
        if (declaration := field(statement, "declaration")) is not None:
            self._add(declaration)
            for name in declared_names(declaration):
                self.exports[DEFAULT if has_keyword(statement, "default") else name] = name
            return
        source, found = field(statement, "source"), parts(statement)
        if not found or has_keyword(statement, "type"):
            return
        if found[0].type == "export_clause":
            for name, alias in _renames(found[0]):
                self.exports[alias] = Imported(string_value(source), name) if source else name
        elif source is None:
            self.exports[DEFAULT], self.declarations[DEFAULT] = DEFAULT, statement
            self.statements.append(statement)
        elif found[0].type == "namespace_export":
            self.exports[spelling(found[0].named_child(0))] = Imported(string_value(source), WHOLE)
        else:
            self.stars.append(string_value(source))


def _renames(clause: Node) -> list[tuple[str, str]]:
    """Each name in `{ a, b as c }` with its alias. Types are left out."""
    found = []
    for specifier in clause.named_children:
        words = spelling(specifier).split()
        if specifier.type.endswith("_specifier") and words and len(words) != 2 and len(words) != 4:
            found.append((words[0].strip("'\""), words[-1].strip("'\"")))
    return found
