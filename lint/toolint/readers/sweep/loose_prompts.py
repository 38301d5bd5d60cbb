"""Finds unclaimed files that are evidently prompts, such as `prompts/triage.md` or `system.j2`."""

from __future__ import annotations

import re
from collections.abc import Iterable

from toolint.project.files import Unreadable, ancestors, lies_in, parent, suffix
from toolint.project.scans import has_match
from toolint.project.scope_paths import ending_in
from toolint.readers.claims import Use
from toolint.readers.context import Context
from toolint.readers.hosts.skills import SKILL
from toolint.readers.sweep.signs import ADDRESS, opens_as_prompt

_PROSE = frozenset({".md", ".markdown", ".txt", ".prompt", ".prompty"})
_JINJA = frozenset({".j2", ".jinja", ".jinja2"})
_TEMPLATES = _JINJA | {".hbs", ".handlebars", ".mustache", ".liquid", ".tmpl", ".tpl", ".njk"}
_PROMPT_FOLDER = r"(?:\w+[_-])?prompts?(?:[_-]templates)?|instructions|personas"
_AGENT_FOLDER = r"(?:sub[_-]?)?agents"
_PROMPT_WORD = r"(?i:prompt|instructions|personas|agents)"  # the name of each such file or folder holds one
_OTHER_FOLDER = r"\..+|docs?|documentation|wiki|blog|licen[sc]es|changelogs?|fixtures|logs|outputs?|skills"
_OTHER_FILE = (
    r"(?:.*[._-])?(?:readme|changelog|licen[sc]e|requirements)(?:[._-].*)?|.*\.agent\.md"
    r"|(?:agents|architecture|authors|changes|claude|cmakelists|code.of.conduct|codeowners|constraints|contributing"
    r"|contributors|copying|dockerfile|faq|gemini|history|install|llms|llms-full|makefile|news|notice|release.notes"
    r"|roadmap|robots|skill|todo)(?:\..*)?"
)
_INCLUDE = r"""\{%[-+]?\s*(?:include|extends|import|from)\s+["']([^"'\n]+)["']"""
_HTML = r"(?i)<!doctype|<\?xml|</(?:html|head|body|div|span|table|td|p|a|li|script|form)>"


def loose_prompt_files(context: Context) -> list[str]:
    """The prompt files that no role claims, and that no other template includes."""
    paths = [path for path in _candidates(context) if _is_named_as_prompt(context, path)]
    if not paths:
        return []
    skills = set(map(parent, context.paths.named(SKILL)))
    skills -= {context.folder} if context.has_code else set()  # an application may offer itself as a skill
    sources = {path: _source(context, path) for path in paths if skills.isdisjoint(ancestors(path))}
    included = {re.sub(r"^(?:\.*/)+", "", name) for source in sources.values() for name in re.findall(_INCLUDE, source)}
    return [
        path
        for path, source in sources.items()
        if not _is_shown(context, path) and included.isdisjoint(_endings(path)) and _reads_as_prompt(path, source)
    ]


def _is_shown(context: Context, path: str) -> bool:
    """A template that code only loads may reach its model by a way that we lost."""
    return any(claim.use is not Use.LOADED for claim in context.claims.of(path))


def prompt_files(context: Context, also: Iterable[str] = ()) -> list[str]:
    """All the files that are evidently prompts, also those that a role claims, and the prose among `also`."""
    given = (path for path in also if suffix(path) in _PROSE and path in context.paths)
    named = (path for path in _candidates(context) if _is_named_as_prompt(context, path))
    return [path for path in context.paths.in_order(given, named) if _reads_as_prompt(path, _source(context, path))]


def lies_among_other_files(context: Context, path: str) -> bool:
    """Whether it is in a folder of docs, logs or the like."""
    folders = path[len(context.folder) :].lstrip("/").lower().split("/")[:-1]
    return any(re.fullmatch(_OTHER_FOLDER, folder) for folder in folders)


def _candidates(context: Context) -> list[str]:
    """All that `_is_named_as_prompt` could accept, so that other prose may come and go."""
    paths, prose = context.paths, ending_in(_PROSE)
    is_all_wanted = any(context.layout.named) or re.search(_PROMPT_WORD, context.files.root.name)
    by_name = paths.named(prose if is_all_wanted else rf"(?s)\A(?=.*{_PROMPT_WORD}).*{prose}")
    other = rf"(?:.*/)?(?i:(?:{_OTHER_FOLDER})/|(?=[^/]*\Z)(?:{_OTHER_FILE})\Z)"
    apart = rf"(?s)\A{re.escape(context.folder)}(?!{other}).*{prose}"
    addressing = paths.passing(apart, has_match, ADDRESS) if context.has_code else ()
    return paths.in_order(paths.named(ending_in(_TEMPLATES)), by_name, addressing)


def _is_named_as_prompt(context: Context, path: str) -> bool:
    ending = suffix(path)
    if ending not in _PROSE and ending not in _TEMPLATES:
        return False
    home = context.folder
    *folders, name = path[len(home) :].lstrip("/").lower().split("/")
    inner = suffix(re.sub(r"(?:\.\d+)+$", "", name.removesuffix(ending)))  # past a version, as in `chat_1.0.j2`
    if ending in _TEMPLATES and inner not in {"", ".system", ".user", *_PROSE}:
        return False  # such as `page.html.j2`
    if re.fullmatch(_OTHER_FILE, name) or lies_among_other_files(context, path):
        return False
    if ending in _JINJA or re.search(r"(?:^|[._-])prompty?(?:\.|$)", name):
        return True
    # Deeper below `agents/` lie whole projects, with their notes and data.
    nearest = folders[-2:] or [(context.files.root / home).name.lower()]
    if any(re.fullmatch(_AGENT_FOLDER, folder) for folder in nearest):
        return True
    if any(re.fullmatch(_PROMPT_FOLDER, folder) for folder in folders or nearest):
        return True
    if any(lies_in(path, named) and not lies_in(home, named) for named in context.layout.named):
        return True
    files = context.files
    has_address = context.has_code and files.is_readable(path) and files.scan(path, has_match, ADDRESS)
    return has_address and opens_as_prompt(_source(context, path))


def _source(context: Context, path: str) -> str:
    """A file that can't be read stays a prompt, so that the reason is reported."""
    try:
        return context.files.read_source(path)
    except Unreadable:
        return ""


def _endings(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _reads_as_prompt(path: str, source: str) -> bool:
    if suffix(path) in _TEMPLATES:
        return not re.search(_HTML, source)
    front = re.match(r"(?s)\s*---[ \t]*\n(.*?\n)---", source) if suffix(path) == ".md" else None
    # With a name and a description it is an agent or a skill of some host, whose own tools it may name.
    return not (front and all(re.search(rf"(?m)^{key} *:", front[1]) for key in ("name", "description")))
