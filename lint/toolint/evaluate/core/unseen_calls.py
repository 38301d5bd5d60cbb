"""Says what a call into a library that we have no model of may change. Its name is all that there is to go by."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from toolint.evaluate.core.values import Args, Dict, External, Instance, Seq, Unknown, Value, parts_of, root_of

if TYPE_CHECKING:
    from toolint.evaluate.core.machine import Machine

# It may add to whatever it is handed.
FILLS = re.compile(r"(?i)regist|install|populate|extend|add\w*tools")
# As a function, it changes its first argument by the others. As a method, it would change its own object.
_CHANGES_FIRST = re.compile(
    r"(?i)merge|assign|defaults|define|update|append|push|insort|traverse|\A(?:un)?set(?:item)?\Z|\Aiadd\Z|\Adelete"
)
_MAX_DEPTH = 4  # of the tables in a schema


def handed_to(callee: Unknown, args: Args) -> Iterator[Value]:
    """Its arguments, and what its object is or was made of, as in `Kit(server).register()`."""
    yield from args.values()
    if isinstance(owner := callee.owner, Seq):
        yield owner
    elif isinstance(owner, Instance) and owner.call and not owner.cls and not owner.model:
        yield from owner.call.values()


def open_first_argument(it: Machine, callee: Unknown, args: Args, why: Unknown) -> None:
    """For such as `merge(schema, more)`, which may change the tables inside it too."""
    root = root_of(callee)
    is_function = root is callee or isinstance(root, External)
    if is_function and len(args.positional) > 1 and _CHANGES_FIRST.search(callee.attribute or ""):
        level = args.positional[:1]
        for _ in range(_MAX_DEPTH):
            level = list(dict.fromkeys(each for each in level if isinstance(each, (Seq, Dict))))
            for each in level:
                it.escape(each, why, depth=0)
            level = [part for each in level if isinstance(each, Dict) for part in parts_of(each)]
