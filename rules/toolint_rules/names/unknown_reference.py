from __future__ import annotations

from collections.abc import Iterator

from toolint.analysis.facts import RoleFacts
from toolint.analysis.mentions import places_of
from toolint.model import Problem, Severity, Text
from toolint.model.companions import Known, Named
from toolint.rule import role_rule


@role_rule("unknown-reference", Severity.ERROR)
def unknown_reference(facts: RoleFacts) -> Iterator[Problem]:
    """A skill, command or agent file orders a subagent, skill or script of its own project that is not there.

    ## Why it matters

    The step fails when it is reached, and the model skips it or makes up a stand-in. The usual cause is a rename.

    It is an error if the text says where the thing is: a script under `${CLAUDE_SKILL_DIR}`, `${CLAUDE_PLUGIN_ROOT}` or
    the host's folder, or a name with its own plugin's prefix. A bare name may come from the user's home folder, and a
    bare path from the project that a skill is used on, so these are warnings. Another plugin's names are not judged.

    ## Bad

    ```markdown .claude/commands/release.md
    Use the `notes-writer` subagent to draft the notes.
    ```

    ## Good

    ```markdown .claude/agents/notes-writer.md
    ---
    name: notes-writer
    description: Drafts release notes.
    ---
    Write one line for each change.
    ```
    """
    known = facts.role.companions
    if known is None:
        return
    from toolint.analysis.needs.references import ordered_names

    body = facts.role.prompts[-1].text
    yield from _scripts(known, body)
    if known.names is not None:
        for named in (*known.listed, *ordered_names(body)):
            yield from _name(named, known.names, known.plugin)


def _scripts(known: Known, body: Text) -> Iterator[Problem]:
    from toolint.analysis.mentions.layout import Layout
    from toolint.analysis.needs.references import is_run, is_written

    layout = Layout(body.flat) if known.missing else None
    for script in known.missing:
        spelt, places = body.flat[script.start : script.end], places_of(body, script.start, script.end)
        if layout and places and is_run(layout, script.start, script.end) and not is_written(body.flat, spelt):
            # A sample may show what to write in some other project.
            is_sure = script.is_certain and (script.has_folder or layout.line_at(script.start).kind != "code")
            yield Problem(
                f"The prompt orders the script `{spelt}`, but there is no `{script.path}`.",
                places[0],
                "Correct the path, or add the script.",
                tool=spelt,
                severity=None if is_sure else Severity.WARNING,
            )


def _name(named: Named, names: frozenset[str], own_plugin: str | None) -> Iterator[Problem]:
    spelt = named.name.flat
    plugin, _, name = spelt.rpartition(":")
    places = places_of(named.name, 0, len(spelt))
    if name.lower() in names or plugin not in ("", own_plugin) or places is None:
        return
    from difflib import get_close_matches

    close = next(iter(get_close_matches(name, sorted(names), n=1, cutoff=0.8)), None)
    remedy = f"Add the {named.kind}, or correct the name."
    if not plugin:
        remedy += " One in your home folder won't reach others."
    yield Problem(
        f"The {named.kind} `{spelt}` is asked for, but this {'plugin' if own_plugin else 'project'} doesn't have it.",
        places[0],
        f"Did you mean `{close}`? {remedy}" if close else remedy,
        tool=spelt,
        severity=None if plugin else Severity.WARNING,
    )
