"""The rules that settle a name by where it stands, before its wording is weighed."""

from __future__ import annotations

import re

from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.lost_names import is_lost
from toolint.analysis.mentions.judging.real_names import is_own
from toolint.analysis.mentions.judging.table import Section, always, no, yes
from toolint.analysis.mentions.meaning import split_server
from toolint.analysis.mentions.scan import Form
from toolint.model import RoleKind

_LONGEST_KEY = 40


def _is_action_of_tool(c: Case) -> bool:
    return c.source.tool is not None and c.name in c.context.actions_of(c.source.tool) and not c.is_named


def _is_sibling_on_server(c: Case) -> bool:
    prefix, separator, _ = c.source.tool.name.rpartition("__") if c.source.tool else ("", "", "")
    return bool(separator) and f"{prefix}__{c.name}" in c.context.own


def _is_own_under_prefix(c: Case) -> bool:
    """A server's texts and loose skills are held against the server's own names, and the client is unknown."""
    has_no_client = c.role.kind is not RoleKind.AGENT and c.role.host is None
    return has_no_client and "__" in c.name and split_server(c.name)[1] in c.context.own


def _is_in_field(c: Case) -> bool:
    """As in `tools: Read, Write`."""
    return (
        re.match(r"[a-z][\w-]*: ", c.run.scan.text[c.candidate.line.body : c.candidate.start][:_LONGEST_KEY])
        is not None
    )


ANY_NAME = Section(
    always,
    (
        no("not-tools", "it is set aside by name", lambda c: c.name in c.vocabulary.not_tools),
        no(
            "embedded",
            "it is part of a path, a placeholder or longer code",
            lambda c: c.form is Form.EMBEDDED and not is_lost(c),
        ),
    ),
)
LACKED_NAME = Section(
    lambda c: not is_own(c),
    (
        no("peer", "it is an agent that the role reaches by name", lambda c: c.name in c.role.peers),
        no(
            "sample-for-host",
            "it is in a sample of the host's own JSON or frontmatter",
            lambda c: c.role.host and c.candidate.in_code and (c.form is Form.QUOTE or _is_in_field(c)),
        ),
        no("action-of-tool", "it is one of the jobs that this tool is told to do by a parameter", _is_action_of_tool),
        no(
            "label-of-error",
            "it labels an error that has just happened",
            lambda c: c.source.kind == "result" and (c.before("failed_before") or c.after("failed_after")),
        ),
        no(
            "as-client-calls-it",
            "it is the server's own tool, under the prefix that a client gives it",
            _is_own_under_prefix,
        ),
        no(
            "as-server-calls-it",
            "a server's tool names a sibling, and can't know the prefix that a client gives them",
            _is_sibling_on_server,
        ),
        yes("meant-by-code", "the role's code puts it where a tool belongs", lambda c: c.name in c.role.meant_as_tools),
    ),
)
