"""The reviewer's prompt."""

from catalogue import ACTIONS, KINDS

CHECK = (
    "When the report says that the worker had to {action} some {kind}, make sure that it gives the id of that {kind},"
    " the team that owns it and the day of the change. Compare each of these with the brief, word by word. If one is"
    " missing, or differs in any way, send the report back and say which {kind} is concerned and what you expected to"
    " read. Do not mend the report yourself, and do not accept a promise to {action} the {kind} later in place of the"
    " work itself, however small or routine the step may seem to you both.\n"
)

PROMPT = "You review the reports of the workers.\n" + "".join(
    CHECK.format(action=action, kind=kind) for kind in KINDS for action in ACTIONS
)
