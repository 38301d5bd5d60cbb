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

_NOT_PLAIN = ("callback", "const", "count", "flag_value", "multiple", "nargs", "prompt")


def option_value(it: Interpreter, name: str, default: Value) -> Value:
    given = it.unknown(name, "it comes from the command line", Kind.SETTING)
    if not (default is None or default is False or isinstance(default, Text)):
        return given
    is_given = it.narrow(option_is_given(f"--{name.replace('_', '-')}"))
    return merge(is_given, True if default is False else given, default)


def declared_option(it: Interpreter, args: Args) -> tuple[str, Value] | None:
    """The name and default in `option("-c", "--config-file", default=...)`. None if the default is not plain."""
    spellings = [each for each in map(it.string, args.positional) if each]
    names = [each for each in spellings if not each.startswith("-")] or [
        each for each in spellings if each.startswith("--")
    ]
    is_switch = it.string(args.get(None, "action")) == "store_true" or args.get(None, "is_flag") is True
    is_plain = args.keywords.keys().isdisjoint(_NOT_PLAIN) and (is_switch or "action" not in args.keywords)
    if not names or not is_plain or args.get(None, "required") or not spellings[0].startswith("-") or "/" in names[0]:
        return None
    name = it.string(args.get(None, "dest")) or names[0].lstrip("-").replace("-", "_")
    return name, args.get(None, "default", False if is_switch else None)


def parameter_value(it: Interpreter, command: Function, name: str) -> Value:
    """MISSING if the parameter is no option."""
    declared = command.defaults.get(name)
    if isinstance(declared, Instance) and declared.type_name == "typer.Option" and declared.call:
        return option_value(it, name, declared.call.get(0, "default", MISSING))
    return option_value(it, name, command.options[name]) if name in command.options else MISSING
