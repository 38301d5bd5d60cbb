"""What the latest sessions held, by which a copy of one is known. A resumed or forked session repeats its parent."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from toolint.audit.standing import Standing
from toolint.project.limits import MAX_REMEMBERED_CALLS

LONG_ID = 20  # characters; a shorter id is too likely to be used again
_ARGUMENTS_COMPARED = 60  # characters, since a copy may have long ones cut
_PROMPTS_KEPT = 256
_is_random = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{16}").search


class Recent:
    def __init__(self) -> None:
        # Two generations, so that forgetting costs nothing for each call.
        self._owners: dict[str, tuple[Standing, int]] = {}
        self._earlier_owners: dict[str, tuple[Standing, int]] = {}
        self._prompts: dict[int, str] = {}

    def is_copy(self, session: Standing, call_id: str, given: object) -> bool:
        """Whether another session had this very call. If not, it is now this one's."""
        owners = self._owners
        if call_id in owners or call_id in self._earlier_owners:
            owner = self.owner_of(call_id, given)
            if owner is not None and owner is not session and _may_repeat(session, owner):
                return True
        if len(owners) >= MAX_REMEMBERED_CALLS:
            self._earlier_owners = owners
            self._owners = owners = {}
        owners[call_id] = session, hash(given[:_ARGUMENTS_COMPARED]) if type(given) is str else 0
        return False

    def owner_of(self, call_id: str, given: object) -> Standing | None:
        owner, mark = self._owners.get(call_id) or self._earlier_owners.get(call_id) or (None, 0)
        is_alike = not mark or type(given) is not str or mark == hash(given[:_ARGUMENTS_COMPARED])
        return owner if owner and is_alike and _is_random(call_id) else None

    def keep_instructions(self, text: str) -> Callable[[], str | None]:
        """Gives a way to look them up, which fails once many other prompts have come since."""
        key = hash(text)
        self._prompts[key] = self._prompts.pop(key, text)
        if len(self._prompts) > _PROMPTS_KEPT:
            del self._prompts[next(iter(self._prompts))]
        return partial(self._prompts.get, key)


def _may_repeat(session: Standing, owner: Standing) -> bool:
    """Even a provider's random ids recur between runs of one task, so it takes more than an id."""
    if session.is_one_of_many and session.at[0] == owner.at[0]:
        return False
    return owner.opening == session.opening or session.is_partial or owner.is_partial
