"""`pathlib`, `os.path` and `open`, on the project's own files."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from toolint.evaluate.core import defaults, disk, splicing
from toolint.evaluate.core.choices import boolean
from toolint.evaluate.core.disk import join_paths, locate, read, virtual_path, with_file
from toolint.evaluate.core.library import Library
from toolint.evaluate.core.values import MISSING, Args, Builtin, FilePath, Handler, Instance, Value
from toolint.model import HOLE, Text

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter

LIBRARY = Library()
_PathMethod = Callable[["Interpreter", Text, Args], Value]
_EVERYTHING = ("*", "**", "**/*")


def _test(kind: str | None) -> _PathMethod:
    return lambda it, path, _: it.each_spelling(path, lambda one: boolean(disk.exists(it, it.text(one), kind)))


def read_bytes(it: Interpreter, path: Value) -> Value:
    """Bytes in UTF-8 stand for their text. Others wait for the code to say how they are decoded."""
    return with_file(it, path, lambda file: (read if disk.is_utf8(it, file) else _undecoded)(it, virtual_path(file)))


def _undecoded(it: Interpreter, path: Value) -> Value:
    return it.call(_BYTES, path)


def decoding(args: Args, position: int) -> tuple[Value, Value]:
    """The `encoding` and `errors` of a call, in which the first stands at `position`."""
    return args.get(position, "encoding", None), args.get(position + 1, "errors", None)


def _listing(it: Interpreter, folder: Text, pattern: str | None, make: Callable[[Text, str], Value]) -> Value:
    def one(option: Value) -> Value:
        if pattern in _EVERYTHING and _is_working_folder(it, it.text(option)):
            return it.unknown("files", "they are those of the folder that the program is started in")
        found = locate(it, it.text(option))
        if found is None and not it.probe and defaults.is_users_own(it, it.text(option)):
            defaults.note_extension(it, it.text(option).shown())
            return it.seq()
        if found is None or pattern is None:
            return it.unknown("files", "the folder that is listed is not in the project, or is chosen at run time")
        paths = it.files.glob(found, pattern)
        it.steps += len(paths)
        return it.seq(
            make(it.text(option), path[len(found) :].lstrip("/")) for path in paths if "__pycache__" not in path
        )

    return it.each_spelling(folder, one)


def _glob(prefix: str) -> _PathMethod:
    def glob(it: Interpreter, path: Text, args: Args) -> Value:
        pattern = it.string(args.get(0, "pattern", Text.plain("*")))
        return _listing(
            it, path, pattern and prefix + pattern, lambda top, name: FilePath(join_paths(it, [top, Text.plain(name)]))
        )

    return glob


def _head(path: Text) -> Text:
    return path.slice(0, max(path.flat.rstrip("/").rfind("/"), 1 if path.flat.startswith("/") else 0))


def _name(path: Text) -> Text:
    trimmed = path.flat.rstrip("/")
    return path.slice(trimmed.rfind("/") + 1, len(trimmed))


def _split_suffix(path: Text) -> tuple[Text, Text]:
    cut = len(posixpath.splitext(path.flat)[0])
    return path.slice(0, cut), path.slice(cut)


def _parent(it: Interpreter, path: Text) -> Text:
    if _name(path).flat in (HOLE, ".."):
        return it.text(it.unknown("folder"))
    return _head(path) or Text.plain(".")


def _parents(it: Interpreter, path: Text) -> Value:
    if path.exact is None:
        return it.unknown("parents")
    found = []
    while (above := _head(path)).flat not in ("", path.flat):
        found.append(FilePath(path := above))
    return it.seq(found, "tuple")


def _is_working_folder(it: Interpreter, path: Text) -> bool:
    """Once resolved, it is told from the same path out of `__file__` by the place that supplied it."""
    if path.exact == virtual_path(it.scope).exact:
        return path.interpolation_at(0, len(path.flat)) is not None
    return bool(path.exact) and posixpath.normpath(path.flat) == "."


def _resolved(it: Interpreter, path: Text) -> Text:
    if path.exact is None:
        return path
    if _is_working_folder(it, path):
        return splicing.interpolated(virtual_path(it.scope), it.here)
    if not path.exact.startswith(("/", defaults.HOME)) and (found := locate(it, path)) is not None:
        return virtual_path(found)
    return Text.plain(posixpath.normpath(path.exact))


def _relative_to(it: Interpreter, path: Text, args: Args) -> Value:
    base = it.text(args.get(0)).exact
    return FilePath(path.slice(len(base) + 1)) if base and path.flat.startswith(base + "/") else it.unknown("path")


def _open(it: Interpreter, path: Value, mode: Value, encoding: Value = None, errors: Value = None) -> Value:
    if re.search("[wax]", it.string(mode) or ""):
        disk.doubt(it, path)
        return it.unknown("file", "it is opened for writing")
    return it.call(FILE, path, encoding, errors, "b" in (it.string(mode) or "") and not it.string(encoding))


_PROPERTIES: dict[str, Callable[[Interpreter, Text], Value]] = {
    "name": lambda _, path: _name(path),
    "parent": lambda it, path: FilePath(_parent(it, path)),
    "parents": _parents,
    "parts": lambda it, path: it.call(it.attribute(path, "split"), Text.plain("/")),
    "stem": lambda _, path: _split_suffix(_name(path))[0],
    "suffix": lambda _, path: _split_suffix(path)[1],
}
_METHODS: dict[str, _PathMethod] = {
    **dict.fromkeys(("resolve", "absolute"), lambda it, path, _: FilePath(_resolved(it, path))),
    **dict.fromkeys(("write_text", "write_bytes", "touch"), lambda it, path, _: _open(it, path, Text.plain("w"))),
    "as_posix": lambda _, path, __: path,
    "exists": _test(None),
    "expanduser": lambda _, path, __: FilePath(path),
    "glob": _glob(""),
    "is_absolute": lambda it, path, _: it.call(it.attribute(path, "startswith"), Text.plain("/")),
    "is_dir": _test("folder"),
    "is_file": _test("file"),
    "iterdir": _glob(""),
    "joinpath": lambda it, path, args: FilePath(join_paths(it, [path, *args.positional])),
    "open": lambda it, path, args: _open(it, path, args.get(0, "mode"), *decoding(args, 2)),
    "read_bytes": lambda it, path, _: read_bytes(it, path),
    "read_text": lambda it, path, args: read(it, path, *decoding(args, 0)),
    "relative_to": _relative_to,
    "rglob": _glob("**/"),
    "with_name": lambda it, path, args: FilePath(join_paths(it, [_parent(it, path), args.get(0, "name")])),
    "with_suffix": lambda it, path, args: FilePath(_split_suffix(path)[0] + it.text(args.get(0, "suffix"))),
}


def attribute(it: Interpreter, path: FilePath, name: str) -> Value:
    if getter := _PROPERTIES.get(name):
        return it.each_spelling(path.text, lambda one: getter(it, it.text(one)))
    method = _METHODS.get(name)
    return Builtin(name, lambda it, args: method(it, path.text, args)) if method else MISSING


def _function(method: _PathMethod) -> Handler:
    return lambda it, args: it.each_spelling(it.text(args.get(0)), lambda path: method(it, it.text(path), args))


for _function_name, _method in {
    "abspath realpath normpath": lambda it, path, _: _resolved(it, path),
    "basename": lambda _, path, __: _name(path),
    "dirname": lambda it, path, _: _parent(it, path),
    "exists": _test(None),
    "expanduser": lambda _, path, __: path,
    "isdir": _test("folder"),
    "isfile": _test("file"),
    "split": lambda it, path, _: it.seq((_head(path), _name(path)), "tuple"),
    "splitext": lambda it, path, _: it.seq(_split_suffix(path), "tuple"),
}.items():
    LIBRARY.function(*(f"os.path.{name}" for name in _function_name.split()))(_function(_method))
LIBRARY.function("os.path.join")(lambda it, args: join_paths(it, args.positional))
LIBRARY.function("os.getcwd")(lambda *_: Text.plain("."))
LIBRARY.function("pathlib.Path.home")(lambda *_: FilePath(Text.plain(defaults.HOME)))
for _kind in ("config", "data"):
    for _package in ("appdirs", "platformdirs"):
        LIBRARY.function(f"{_package}.user_{_kind}_dir")(lambda *_: Text.plain(f"{defaults.HOME}/.config"))
    LIBRARY.function(f"platformdirs.user_{_kind}_path")(lambda *_: FilePath(Text.plain(f"{defaults.HOME}/.config")))
LIBRARY.function("pathlib.Path.cwd")(lambda *_: FilePath(Text.plain(".")))
LIBRARY.function("os.listdir")(_function(lambda it, path, _: _listing(it, path, "*", lambda _, name: Text.plain(name))))
LIBRARY.names |= {"os.sep": Text.plain("/"), "os.path.sep": Text.plain("/"), "os.pardir": Text.plain("..")}
LIBRARY.names["os.linesep"] = Text.plain("\n")


@LIBRARY.function("pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.PurePosixPath", "anyio.Path")
def _path(it: Interpreter, args: Args) -> Value:
    if len(args.positional) == 1:
        return it.each(args.get(0), lambda one: FilePath(splicing.operand(it, one)))
    return FilePath(join_paths(it, args.positional) or Text.plain("."))


@LIBRARY.function("glob.glob", "glob.iglob")
def _glob_function(it: Interpreter, args: Args) -> Value:
    pattern = it.text(args.get(0, "pathname"))
    cut = re.split(r"[*?\[]", pattern.flat)[0].rfind("/")
    top = pattern.slice(0, cut) if cut > 0 else Text.plain(".")
    return _listing(it, top, pattern.slice(cut + 1).exact, lambda top, name: join_paths(it, [top, Text.plain(name)]))


@LIBRARY.function("builtins.open", "io.open", "aiofiles.open", "anyio.open_file")
def _open_function(it: Interpreter, args: Args) -> Value:
    return _open(it, args.get(0, "file"), args.get(1, "mode"), *decoding(args, 3))


@LIBRARY.function("codecs.open")
def _codecs_open(it: Interpreter, args: Args) -> Value:
    return _open(it, args.get(0, "filename"), args.get(1, "mode"), *decoding(args, 2))


_BYTES = LIBRARY.cls("builtins.bytes[file]", "name")
_BYTES.method("decode")(lambda it, data, args: read(it, data.attrs.get("name"), *decoding(args, 0)))

FILE = LIBRARY.cls("io.TextIOWrapper", "name encoding errors is_binary")


@FILE.method("read")
def _read_file(it: Interpreter, file: Instance, args: Args) -> Value:
    return read_bytes(it, file.attrs.get("name")) if file.attrs.get("is_binary") is True else contents(it, file)


@FILE.method("readlines", "__iter__")
def _read_lines(it: Interpreter, file: Instance, args: Args) -> Value:
    return it.call(it.attribute(contents(it, file), "splitlines"), True)


def contents(it: Interpreter, source: Value) -> Value:
    """The text of an open file, or the text itself."""

    def text_of(one: Value) -> Value:
        if isinstance(one, Instance) and one.model in (FILE, _BYTES):
            return read(it, *map(one.attrs.get, ("name", "encoding", "errors")))
        return one

    return it.each(source, text_of)
