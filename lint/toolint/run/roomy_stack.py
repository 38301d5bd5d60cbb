"""Works around a cost of deep recursion in CPython.

CPython keeps its frames in blocks of 16 kB, asks the system for a block whenever a call needs one, and gives it back
when that call returns. Evaluation goes up and down across such borders all the time, which took a sixth of a long run.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

_Result = TypeVar("_Result")


def with_roomy_stack(work: Callable[[], _Result]) -> _Result:
    return work()


# A frame of this many slots gets a block of twice the size, and the calls below it share the other half.
with_roomy_stack.__code__ = with_roomy_stack.__code__.replace(co_stacksize=2**18)
