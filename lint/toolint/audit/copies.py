"""What the latest sessions held, by which a copy of one is known. A resumed or forked session repeats its parent."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from toolint.audit.standing import Standing
from toolint.project.limits import MAX_REMEMBERED_CALLS

LONG_ID = 9  # characters; a shorter id is too likely to be used again
_ARGUMENTS_COMPARED = 60  # characters, since a copy may have long ones cut
_PROMPTS_KEPT = 256
# A long jumble, a UUID, or Mistral's nine letters and digits.
_is_random = re.compile(
    r"(?=[A-Za-z]*\d)[A-Za-z0-9]{16}|_[A-Za-z]{24}$|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}|^(?=.+[A-Z])(?=.*[a-z])[A-Za-z0-9]{9}$"
).search


class Recent:
    def __init__(self) -> None:
        # Two generations, so that forgetting costs nothing for each call.
        self._owners: dict[str, Standing] = {}
        self._earlier_owners: dict[str, Standing] = {}
        self._prompts: dict[int, str] = {}

    def is_copy(self, session: Standing, call_id: str, name: str, given: object) -> bool:
        """Whether another session had this very call. If not, it is now this one's."""
        if len(self._owners) >= MAX_REMEMBERED_CALLS:
            self._owners, self._earlier_owners = {}, self._owners
        key = _key(call_id, name, given)
        owner = self._owners.setdefault(key, self._earlier_owners.get(key, session))
        if owner is session:
            return False
        if _may_repeat(session, owner) and _is_random(call_id):
            return True
        self._owners[key] = session
        return False

    def owner_of(self, call_id: str, name: str, given: object) -> Standing | None:
        key = _key(call_id, name, given)
        owner = self._owners.get(key) or self._earlier_owners.get(key)
        return owner if owner and _is_random(call_id) else None

    def keep_instructions(self, text: str) -> Callable[[], str | None]:
        """Gives a way to look them up, which fails once many other prompts have come since."""
        key = hash(text)
        self._prompts[key] = self._prompts.pop(key, text)
        if len(self._prompts) > _PROMPTS_KEPT:
            del self._prompts[next(iter(self._prompts))]
        return partial(self._prompts.get, key)


def _key(call_id: str, name: str, given: object) -> str:
    if type(given) is dict:
        given = next(iter(given.values()), None)
    return f"{call_id}{name}{given[:_ARGUMENTS_COMPARED] if type(given) is str else ''}"


def _may_repeat(session: Standing, owner: Standing) -> bool:
    """Even a provider's random ids recur between runs of one task, so it takes more than an id."""
    is_same_file = session.at[0] == owner.at[0]
    if is_same_file and session.is_one_of_many:
        return False
    is_akin = owner.opening == session.opening or owner.name == session.name or session.is_partial or owner.is_partial
    return is_akin or not (is_same_file or session.has_own_calls)
