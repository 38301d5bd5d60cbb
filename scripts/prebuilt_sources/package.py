"""An installed package as syntax trees. Nothing of it is imported or run."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, NamedTuple

Entry = dict[str, Any]
Entries = Iterator[tuple[str, Entry]]
Def = ast.FunctionDef | ast.AsyncFunctionDef


class Found(NamedTuple):
    """A top-level class, function or assigned value."""

    site: Path
    module: str
    node: Any

    def resolve(self, name: ast.AST | None) -> Found | None:
        """What a name, or `module.name`, stands for in this module."""
        if isinstance(name, ast.Subscript):
            return self.resolve(name.value)
        if isinstance(name, ast.Attribute) and isinstance(name.value, ast.Name):
            origin = _imports(self.site, self.module).get(name.value.id)
            return origin and find(self.site, ".".join(origin), name.attr)
        return find(self.site, self.module, name.id) if isinstance(name, ast.Name) else None

    def lineage(self) -> list[Found]:
        bases = [base for each in self.node.bases if (base := self.resolve(each)) and base.node is not self.node]
        return [self, *(each for base in bases if isinstance(base.node, ast.ClassDef) for each in base.lineage())]

    def descends_from(self, name: str) -> bool:
        is_class = isinstance(self.node, ast.ClassDef)
        return is_class and any(last_name(base) == name for cls in self.lineage() for base in cls.node.bases)

    def member(self, name: str) -> Found | None:
        owner = next((cls for cls in self.lineage() if name in definitions(cls.node)), None)
        return owner and owner._replace(node=definitions(owner.node)[name])

    def string(self) -> str | None:
        value = self.node
        if isinstance(value, ast.Call) and last_name(value) == "Field":
            value = argument(value, 0, "default")
        named = self.resolve(value)
        return string(named.node if named else value)


def _path(site: Path, module: str) -> Path:
    folder = site.joinpath(*module.split("."))
    return folder / "__init__.py" if folder.is_dir() else folder.with_suffix(".py")


@cache
def _tree(site: Path, module: str) -> ast.Module:
    path = _path(site, module)
    return ast.parse(path.read_bytes() if path.is_file() else "")


@cache
def _imports(site: Path, module: str) -> dict[str, tuple[str, str]]:
    package = module if _path(site, module).name == "__init__.py" else module.rpartition(".")[0]
    return {
        alias.asname or alias.name: (resolve_name("." * node.level + (node.module or ""), package), alias.name)
        for node in ast.walk(_tree(site, module))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }


@cache
def definitions(scope: ast.Module | ast.ClassDef) -> dict[str, ast.AST]:
    found: dict[str, ast.AST] = {}
    for node in scope.body:
        if isinstance(node, ast.ClassDef | Def):
            found[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            found[target(node)] = node.value
    return found


def find(site: Path, module: str, name: str) -> Found | None:
    if node := definitions(_tree(site, module)).get(name):
        found = Found(site, module, node)
        return found.resolve(node) if isinstance(node, ast.Name) and node.id != name else found
    origin = _imports(site, module).get(name)
    return find(site, *origin) if origin and origin[0] != module else None


def public(site: Path, *packages: str) -> Iterator[tuple[str, Found]]:
    """Each public name that is defined in these packages or modules."""
    for package in packages:
        root = _path(site, package)
        for path in sorted(root.parent.rglob("*.py")) if root.name == "__init__.py" else [root]:
            module = ".".join(path.relative_to(site).with_suffix("").parts).removesuffix(".__init__")
            for name in definitions(_tree(site, module)):
                if name.isidentifier() and not name.startswith("_") and (found := find(site, module, name)):
                    yield name, found


def target(node: ast.Assign | ast.AnnAssign | ast.AugAssign) -> str:
    return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)


def last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Call | ast.Subscript):
        return last_name(node.func if isinstance(node, ast.Call) else node.value)
    return getattr(node, "attr", getattr(node, "id", ""))


def string(node: ast.AST | None) -> str | None:
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None


def argument(call: ast.Call, index: int | None, name: str) -> ast.expr | None:
    if index is not None and index < len(call.args):
        return call.args[index]
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def calls(node: ast.AST) -> list[ast.Call]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)]


def defaults(function: Def) -> dict[str, ast.expr | None]:
    """Each parameter but `self`, in order, with its default."""
    spec = function.args
    values = [*[None] * (len(spec.args) - len(spec.defaults)), *spec.defaults, *spec.kw_defaults]
    pairs = zip([*spec.args, *spec.kwonlyargs], values, strict=True)
    return {each.arg: value for each, value in pairs if each.arg != "self"}


def signature(function: Def, hidden: Collection[str] = ()) -> str | None:
    """As `query* limit`, where a star marks a required parameter. None if it names none but takes any."""
    names = [name + "*" * (value is None) for name, value in defaults(function).items() if name not in hidden]
    return " ".join(names) if names or not (function.args.kwarg or function.args.vararg) else None


def fields(model: Found) -> str:
    """The same for a Pydantic model."""

    def is_required(value: ast.expr | None) -> bool:
        if not isinstance(value, ast.Call) or last_name(value) != "Field":
            return value is None
        default = argument(value, 0, "default") or argument(value, None, "default_factory")
        return default is None or getattr(default, "value", None) is Ellipsis

    required = {
        target(node): is_required(node.value)
        for cls in reversed(model.lineage())
        for node in cls.node.body
        if isinstance(node, ast.AnnAssign) and not cls.module.startswith("pydantic.")
    }
    return " ".join(name + "*" * star for name, star in required.items() if not name.startswith(("_", "model_config")))
