"""Second thoughts on a name in an MCP server's text. The client has other servers' tools, and its own."""

from __future__ import annotations

from functools import cache

from toolint.analysis.mentions.cues import runner_words, word_list
from toolint.analysis.mentions.judging.case import Case
from toolint.analysis.mentions.judging.table import Section, arguable, no
from toolint.analysis.mentions.spelling import Shape, stem_of, stems_of
from toolint.analysis.mentions.stance import Cue, Stance
from toolint.identifiers import words_of
from toolint.model import RoleKind
from toolint.project.scripts import is_source


def _is_credited_to_others(c: Case) -> bool:
    return "__" in c.name or c.has("foreign", f"{c.run.scan.lead_of(c.candidate)} {c.run.around}")


def _is_plain_order(c: Case) -> bool:
    return c.cue >= Cue.CALLED or c.is_call or c.is_among_tools or c.before("supplies_before")


def _is_unlike_own(c: Case) -> bool:
    return not c.is_close and not c.context.rewords_own_name(c.name)


def _shares_subject(c: Case) -> bool:
    return c.context.index.shares_subject(c.name)


def _is_own_as_mounted(c: Case) -> bool:
    """As `search_text` is in the server `search`, whose tool `text` gets that prefix from the server that mounts it."""
    prefix, _, rest = c.name.partition("_")
    return rest in c.context.own and prefix in words_of(c.role.name)


@cache
def _client_stems() -> frozenset[str]:
    return frozenset(map(stem_of, word_list("client_subjects") | word_list("programs") | runner_words()))


def _may_be_clients_own(c: Case) -> bool:
    return c.is_word or not _client_stems().isdisjoint(stems_of(c.name))


def _counts_on_it(c: Case) -> bool:
    """As in "call the `post_invoice` tool". A server can't count on another one being there, and says so if it does.

    Only its source shows that the name is none of its own, since a list of tools may be of one configuration.
    """
    if not (c.is_named and c.stance is Stance.ORDER and is_source(c.role.span.file)):
        return False
    return not _may_be_clients_own(c) and not c.vocabulary.defines(c.name)


MOUNTED = Section(
    lambda c: c.role.kind is RoleKind.SERVER,
    (arguable("server-mounted", "it is the server's own tool, under the server's name", _is_own_as_mounted),),
)

FOREIGN = Section(
    lambda c: c.role.kind is RoleKind.SERVER and c.name in c.vocabulary.tools,
    (
        no("server-word-of-host", "the text credits it to the host", lambda c: c.is_word and _is_credited_to_others(c)),
        arguable("server-of-project", "the text says that another server has it", lambda c: c.after("server_after")),
    ),
)

SECOND_THOUGHTS = Section(
    lambda c: c.role.kind is RoleKind.SERVER and not c.is_respelling,
    (
        arguable(
            "server-foreign-but-near",
            "the text credits it to another server, but it is like one of this server's tools",
            lambda c: c.is_close and _is_credited_to_others(c),
        ),
        no("server-foreign", "the text credits it to another server or to the host", _is_credited_to_others),
        no(
            "server-api-method",
            "it is spelt as a method of the API that the server is about",
            lambda c: _is_unlike_own(c) and not c.is_named and c.shape is Shape.CAMEL and not c.is_in_style,
        ),
        no(
            "server-weak-stranger",
            "the wording is weak, and it is unlike the server's tools",
            lambda c: _is_unlike_own(c) and not _is_plain_order(c) and not _shares_subject(c),
        ),
        arguable(
            "server-stranger",
            "the client may have it from another server",
            lambda c: _is_unlike_own(c) and not (_is_plain_order(c) and _shares_subject(c)) and not _counts_on_it(c),
        ),
    ),
)
