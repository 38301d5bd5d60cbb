import pytest

from support import findings
from toolint.model import Severity

ERROR, WARNING = Severity.ERROR, Severity.WARNING
PROJECT = {
    ".claude/agents/writer.md": "---\nname: notes-writer\ndescription: Drafts notes.\n---\nWrite.\n",
    ".claude/skills/release/scripts/bump.py": "print(1)\n",
    "scripts/tag.sh": "git tag\n",
}
PLUGIN = {
    ".claude-plugin/plugin.json": '{"name": "yard"}',
    "agents/notes-writer.md": PROJECT[".claude/agents/writer.md"],
    "scripts/tag.sh": "git tag\n",
}


def judged(folder, body, front="", files=PROJECT, path=".claude/skills/release/SKILL.md"):
    skill = f"---\nname: release\ndescription: Cuts a release.\n{front}---\n{body}\n"
    return [
        (each.tool, each.severity)
        for each in findings(folder, files | {path: skill})
        if each.rule == "unknown-reference"
    ]


@pytest.mark.parametrize(
    ("body", "name", "severity"),
    [
        ("Run `python ${CLAUDE_SKILL_DIR}/scripts/next.py` first.", "scripts/next.py", ERROR),
        ('Version: !`"$CLAUDE_PROJECT_DIR"/scripts/version.sh`', "scripts/version.sh", ERROR),
        (
            "```bash\nbash .claude/skills/release/scripts/go.sh --now\n```",
            ".claude/skills/release/scripts/go.sh",
            ERROR,
        ),
        ("```bash\nbash ${CLAUDE_SKILL_DIR}/lib/go.sh\n```", "lib/go.sh", WARNING),
        ("Run `python scripts/next.py`.", "scripts/next.py", WARNING),
        ("Use the `note-writer` subagent to draft the notes.", "note-writer", WARNING),
        ('Call Agent with `subagent_type: "auditor"`.', "auditor", WARNING),
        ("Then invoke the **deploy** skill.", "deploy", WARNING),
    ],
)
def test_an_order_for_something_that_is_not_there(tmp_path, body, name, severity):
    assert judged(tmp_path, body) == [(name, severity)]


@pytest.mark.parametrize(
    "body",
    [
        "Run `python ${CLAUDE_SKILL_DIR}/scripts/bump.py`, then run `bash scripts/tag.sh`.",
        "Run `node ${CLAUDE_SKILL_DIR}/dist/cli.js`.",
        "Run `python ${TOOLS}/scripts/next.py`, then run `python ~/.claude/scripts/next.py`.",
        "Run `python tools/next.py`.",
        "Create `scripts/next.py`. Run `python scripts/next.py`.",
        "Never run `python scripts/next.py`.",
        "The old `${CLAUDE_SKILL_DIR}/scripts/next.py` is gone.",
        "## Example\n```bash\nbash ${CLAUDE_SKILL_DIR}/scripts/go.sh\n```",
        '```json\n{"command": "bash ${CLAUDE_SKILL_DIR}/scripts/go.sh"}\n```',
        "Use the `notes-writer` subagent, and then use the `Explore` agent.",
        "Use the `other:auditor` subagent.",
        "Use the `auditor` subagent if it is available.",
        "Use a code-review agent.",
        "- `subagent_type`: the role that you chose",
        "Use the `simplify` skill.",
    ],
)
def test_near_misses(tmp_path, body):
    assert judged(tmp_path, body) == []


def test_a_name_with_its_own_plugins_prefix_can_come_from_nowhere_else(tmp_path):
    body = "Use the `yard:auditor` agent. Use the `yard:notes-writer` agent. Run `${CLAUDE_PLUGIN_ROOT}/scripts/go.sh`."
    found = judged(tmp_path, body, files=PLUGIN, path="skills/release/SKILL.md")
    assert found == [("yard:auditor", ERROR), ("scripts/go.sh", ERROR)]


def test_the_frontmatter_refers_to_things_too(tmp_path):
    assert judged(tmp_path, "Go.", "context: fork\nagent: auditor\n") == [("auditor", WARNING)]
    assert judged(tmp_path, "Go.", "skills: [deploy]\n", path=".claude/agents/lead.md")[0] == ("deploy", WARNING)


def test_with_an_unknown_host_only_scripts_are_judged(tmp_path):
    body = "Use the `auditor` subagent. Run `python scripts/next.py`."
    found = judged(tmp_path, body, files={"release/scripts/bump.py": ""}, path="release/SKILL.md")
    assert found == [("scripts/next.py", WARNING)]
