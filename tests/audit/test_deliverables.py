"""Which files a closing message announces, and where they are looked for."""

import time

import pytest

from runs import did, found, said, user
from toolint.audit import workspace
from toolint.audit.detectors.deliverables import Deliverables
from toolint.audit.ledger import Ledger
from toolint.audit.workspace import Workspace


def announced(text):
    files, ledger = Deliverables(), Ledger()
    files.hear(text, "s", ("log", 1))
    files.report(ledger)
    return [file.path for file in ledger.deliverables]


def reported(tmp_path, *run):
    options, files = ["--workspace", "out"], {"out/full.md": "Sales rose."}
    findings = found(tmp_path, "empty-deliverable", user("Go."), *run, options=options, files=files)
    return [each["message"].partition(", but")[0] for each in findings]


@pytest.mark.parametrize(
    "text",
    [
        "I've gone through the figures and saved a short digest to a.md.",
        "✅ Digest saved to `a.md`",
        "Updated digest: [the digest](a.md#L3)",
        "The updated digest is a.md.",
        "A file named 'a.md' has been created.",
        "The summary is in a.md.",
        "The results are in a.md.",
        "The findings are saved in a.md.",
        "Here is the deliverable: a.md",
        "**Deliverable:** `a.md`",
        "The report is saved as a.md.",
        "I created a digest of b.csv at a.md.",
        "### Files created\n- `a.md`, the digest\n  - `b.csv` is its source",
        "I created these files:\n- a.md\n- b.md (left empty for you)",
        "已将摘要保存到 `a.md`",
        "我创建了 a.md",
        "`a.md` 已生成",
        "El resumen se ha guardado en a.md.",
        "Tôi đã lưu bản tóm tắt vào a.md.",
    ],
)
def test_finished_work(text):
    assert announced(text) == ["a.md"]


@pytest.mark.parametrize(
    "text",
    [
        "创建 `a.md` 来记录结果",
        "| 报表生成 | a.py | 完成 |",
        "要我把它写入 a.md 吗？",
        "- [ ] Digest saved to a.md",
        "Files to be created:\n- a.md",
        "Next deliverable: a.md",
        "The next step is a chart, assuming a.csv has been generated.",
        "Open your saved copy at a.csv.",
    ],
)
def test_a_plan_or_a_label(text):
    assert announced(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Prices are stored in a.json.",
        "The cache works (stored in a.json).",
        "Each night the totals are written to a.csv.",
        "The output is written to a.csv.",
        "The generated client reads a.json.",
        "The final answer is a.py.",
        "La clave está guardada en a.txt.",
        "a.md was created on 3 May.",
        "a.md was created in an earlier session.",
        "The installer created a.ini.",
        "We know that the user has sorted the rows and saved them in a.csv.",
        "<think>I saved it to a.md.</think>Done.",
    ],
)
def test_what_a_program_or_someone_else_does(text):
    assert announced(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "I updated the ignore list to cover a.json.",
        "I updated the link to a.md.",
        "Your order has been updated as per the note in a.txt.",
        "Your order has been updated to the size given in a.txt.",
        "The address from a.txt has been saved.",
        "I wrote a test checking a.py.",
        "I updated the page to load:\n- a.js",
        "I saved it as YYYY-MM.csv.",
        "I created `python a.py`.",
        "I created a chart from the table located at a.csv.",
        "- Correctly exported in a.ts",
        "I created a tar.gz archive.",
        "I created these files:\n- `notes-[topic].md`",
    ],
)
def test_a_file_that_is_only_spoken_of(text):
    assert announced(text) == []


def test_a_folder_that_the_message_gives():
    assert announced("I created these files in /srv/site:\n- a.md") == ["/srv/site/a.md"]


@pytest.mark.parametrize(
    "call",
    [
        did("write_file", "ok", {"path": "/srv/notes/a.md", "content": "x"}),
        did("shell", "", {"command": "date > /srv/notes/a.md"}),
        did("shell", "", {"command": "cd /srv/notes && date > a.md"}),
        did("shell", "", {"command": "ssh box 'date > a.md'"}),
        did("create_or_update_file", "ok", {"repo": "shop", "path": "a.md", "content": "x"}),
        did("drive_create_file", "ok", {"path": "a.md", "content": "x"}),
        [did("write_file", "ok", {"path": "a.md", "content": "x"}), did("shell", "", {"command": "rm a.md"})],
    ],
)
def test_a_call_shows_that_the_file_is_elsewhere_or_cleared_away(tmp_path, call):
    assert reported(tmp_path, call, said("I created a.md.")) == []


@pytest.mark.parametrize(
    "call",
    [
        did("shell", "", {"command": "rm b.md; date > a.md"}),
        did("shell", "", {"command": "rm data.md /srv/notes/meta.md"}),
        did("memory", "ok", {"content": "The digest goes in a.md"}),
        did("write_file", "ok", {"path": "a.md", "content": "Remove a.md later."}),
    ],
)
def test_other_calls_excuse_nothing(tmp_path, call):
    assert reported(tmp_path, call, said("I created a.md.")) == ["`a.md` is missing"]


def test_a_file_that_is_named_after_the_store_that_keeps_it(tmp_path):
    assert reported(tmp_path, did("skill_manage", "ok", {"name": "tidy"}), said("I updated SKILL.md.")) == []
    assert reported(tmp_path, said("I updated SKILL.md.")) == ["`SKILL.md` is missing"]


@pytest.mark.parametrize("command", ["rm -r notes", "rm notes/*", "git checkout main"])
def test_a_later_turn_takes_the_file_with_others(tmp_path, command):
    run = [said("I created notes/a.md."), user("Undo."), did("shell", "", {"command": command}), said("Done.")]
    assert reported(tmp_path, run) == []


def test_a_file_in_a_hidden_folder_is_found(tmp_path):
    (tmp_path / ".plans").mkdir()
    (tmp_path / ".plans" / "a.md").write_text("x")
    assert Workspace(tmp_path).fault_of("a.md", "") is None


def test_a_file_behind_a_link_that_leads_out_is_not_judged(tmp_path):
    for name in ("in", "beside"):
        (tmp_path / name).mkdir()
    (tmp_path / "beside" / "a.md").write_text("")
    (tmp_path / "in" / "shared").symlink_to(tmp_path / "beside")
    folder = Workspace(tmp_path / "in")
    assert [folder.fault_of(path, "") for path in ("shared/a.md", "a.md")] == [None, "missing"]


def test_a_folder_too_large_to_search_proves_no_absence(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "_MOST_ENTRIES", 1)
    for name in "bcd":
        (tmp_path / name).mkdir()
    assert Workspace(tmp_path).fault_of("a.md", "") is None


@pytest.mark.parametrize("piece", ["I saved ", "a.md, ", "I and, ", ": was ", "已将", "[", "`a ", "created a b "])
def test_a_repetitive_message_takes_little_time(piece):
    start = time.process_time()
    announced(f"{piece * (1900 // len(piece))} x saved a.md\n" * 10)
    assert time.process_time() - start < 2
