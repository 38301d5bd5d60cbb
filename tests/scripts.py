"""Evaluates a snippet of TypeScript or JavaScript. Its last line, or what follows ` ;; `, is the expression to take.

`A` and `B` are environment variables.
"""

from support import write
from toolint.evaluate.script.interpreter import ScriptInterpreter
from toolint.index.script.lookups import ScriptIndex
from toolint.project.files import Files
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.project.scope_paths import ScopePaths


def program(snippet):
    body, _, last = snippet.rpartition("\n")
    *statements, result = last.split(" ;; ")
    return "\n".join(["const { A, B } = process.env;", body, *statements, f";const RESULT = String({result});\n"])


def script_interpreter(folder, limits=None):
    layout = Layout(Files(folder), [""])
    [scope] = (each for each in layout.scopes() if not each.folder)
    return ScriptInterpreter(layout, ScriptIndex(layout.files, ScopePaths(layout.files, scope)), [], Guard(limits))


def evaluated(folder, snippet, files=None, name="main.ts"):
    """The result, as a Text."""
    it = script_interpreter(write(folder, {**(files or {}), name: program(snippet).encode()}))
    result = it.text(it.loader.variable(it.loader.load(name), "RESULT"))
    assert not it.guard.failures
    return result
