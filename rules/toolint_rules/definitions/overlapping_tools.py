from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.model import Problem, Severity
from toolint.model.finding import Note
from toolint.rule import role_rule

_REASONS = {
    "identical": "has the same description as `{other}`",
    "same_function": "runs the same function as `{other}`, with the same parameters",
    "both_vague": "and `{other}` name the same action, and neither says on what",
    "paraphrase": "and `{other}` describe the same job{shared}, and neither says when to use the other",
}
_MOST_WORDS_SHOWN = 5


@role_rule("overlapping-tools", Severity.WARNING)
def overlapping_tools(facts: RoleFacts) -> Iterator[Problem]:
    """A model could not tell which of two tools of one role to call.

    ## Why it matters

    A model chooses a tool by its name and description. When two read alike, the choice falls to their order or to
    chance, and a call to the wrong one often succeeds, so nothing reports it.

    It fires on two tools that can be offered together and have the same description, run the same function, or name the
    same action on the same things in other words, as `delete_file` and `remove_file` do. If the names or the parameters
    are the same, only the first sentences must agree. It is silent on siblings (create and delete, get and list), on a
    pair that states its boundary, and on a description that is filled in at run time. Paraphrases are found through
    word lists, mostly English, so many go unreported.

    ## Bad

    ```json
    {"tools": [
      {"name": "delete_file", "description": "Delete a file.", "inputSchema": {"type": "object"}},
      {"name": "remove_file", "description": "Remove a file from disk.", "inputSchema": {"type": "object"}}
    ]}
    ```

    ## Good

    ```json
    {"tools": [
      {"name": "delete_file", "description": "Delete a file for good.", "inputSchema": {"type": "object"}},
      {
        "name": "trash_file",
        "description": "Move a file to the trash, where it can be restored. To free its space, use delete_file.",
        "inputSchema": {"type": "object"}
      }
    ]}
    ```
    """
    if len(facts.offers) < 2:
        return
    from toolint.analysis.descriptions.overlap import Overlap, overlaps

    alike: dict[object, list[Overlap]] = {}
    for each in overlaps(facts.role.offers):  # one text that was pasted many times is one finding
        alike.setdefault((each.earlier, each.reason == "identical" or each.tool), []).append(each)
    for (tool, earlier, reason, words), *copies in alike.values():
        more = f" The same holds for {len(copies)} more." if copies else ""
        shared = f" ({', '.join(words[:_MOST_WORDS_SHOWN])})" if words else ""
        yield Problem(
            f"`{tool.name}` {_REASONS[reason].format(other=earlier.name, shared=shared)}.{more}",
            tool.place,
            "If they do one job, keep one. If not, say what only this one does, and where the other takes over: "
            f'"Use this for ...; for ..., use {earlier.name}."',
            tool=tool.name,
            related=(Note(earlier.place, f"`{earlier.name}` is defined here"),),
        )
