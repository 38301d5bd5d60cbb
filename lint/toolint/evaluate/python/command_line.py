"""The defaults of a command's options, as Click, Typer and argparse declare them.

An option is its default unless the user gives it, and a Gap that needs them to is an extension.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from toolint.evaluate.core.choices import merge
from toolint.evaluate.core.values import MISSING, Args, Function, Instance, Value
from toolint.model import Kind, Text
from toolint.model.condition import option_is_given

if TYPE_CHECKING:
    from toolint.evaluate.python.interpreter import Interpreter


def option_value(it: Interpreter, name: str, default: Value) -> Value:
    given = it.unknown(name, "it comes from the command line", Kind.SETTING)
    if isinstance(default, bool) or not (default is None or isinstance(default, Text)):
        return given
    return merge(it.narrow(option_is_given(f"--{name.replace('_', '-')}")), given, default)


def declared_option(it: Interpreter, args: Args) -> tuple[str, Value] | None:
    """The name and default in `option("-c", "--config-file", default=...)`. None for a switch or a required value."""
    spellings = [each for each in map(it.string, args.positional) if each]
    names = [each for each in spellings if not each.startswith("-")] or [
        each for each in spellings if each.startswith("--")
    ]
    is_plain = args.keywords.keys().isdisjoint(
        {"action", "callback", "const", "count", "is_flag", "multiple", "nargs", "prompt"}
    )
    if not names or not is_plain or args.get(None, "required") or not spellings[0].startswith("-") or "/" in names[0]:
        return None
    return it.string(args.get(None, "dest")) or names[0].lstrip("-").replace("-", "_"), args.get(None, "default")


def parameter_value(it: Interpreter, command: Function, name: str) -> Value:
    """MISSING if the parameter is no option."""
    declared = command.defaults.get(name)
    if isinstance(declared, Instance) and declared.type_name == "typer.Option" and declared.call:
        return option_value(it, name, declared.call.get(0, "default", MISSING))
    return option_value(it, name, command.options[name]) if name in command.options else MISSING
