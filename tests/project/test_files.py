import os

import pytest

from stores import files_of
from toolint.project.files import Files, Unreadable
from toolint.project.limits import MAX_FILE_BYTES


@pytest.fixture
def linked(tmp_path):
    files_of(tmp_path, {"app/docs/a.md": "inside", "app-other/b.md": "outside"})
    for link, target in {
        "in.md": "docs/a.md",
        "out.md": "../app-other/b.md",
        "away": "../app-other",
        "same": ".",
        "loop": "loop",
    }.items():
        (tmp_path / "app" / link).symlink_to(target)
    return Files(tmp_path / "app")


@pytest.mark.parametrize("path", ["out.md", "away/b.md", "../app-other/b.md", "loop", "a\0b"])
def test_nothing_outside_the_root_is_read(linked, path):
    assert linked.kind(path) is None
    with pytest.raises(Unreadable):
        linked.read_source(path)


def test_links_inside_the_root_are_read_but_folders_are_walked_once(linked):
    assert linked.read_source("in.md") == linked.read_source("same/docs/a.md") == "inside"
    assert linked.entries("") == {"docs": "folder", "in.md": "file", "same": "link"}
    assert linked.entries("away") == {}
    assert linked.glob("", "**/*.md") == ["docs/a.md", "in.md"]
    assert linked.glob("", "../*/*.md") == []


def test_relative_knows_the_root_from_its_neighbour(linked):
    assert linked.relative(linked.root) == ""
    assert linked.relative(linked.root / "docs/a.md") == "docs/a.md"
    assert linked.relative(linked.root.parent / "app-other") is None


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("a.md", "\ufeffé\r\nb\r".encode()),
        ("a.py", "\ufeffé\r\nb\n".encode()),
        ("a.json", "é\r\nb\n".encode("utf-16")),
        ("a.JSON", "\ufeffé\nb\n".encode()),
    ],
)
def test_marks_and_line_ends_do_not_matter(tmp_path, path, data):
    assert files_of(tmp_path, {path: data}).read_source(path) == "é\nb\n"


def test_python_may_declare_its_encoding(tmp_path):
    assert files_of(tmp_path, {"a.py": "# coding: gbk\n工具".encode("gbk")}).read_source("a.py").endswith("工具")


@pytest.mark.parametrize(
    ("path", "data", "cause"),
    [
        ("a.md", b"ok\n\xe9", "save it as UTF-8"),
        ("a.md", "hi".encode("utf-16-le"), "UTF-16"),
        ("a.py", b"# coding: nonsense\n", "encoding"),
        ("a.py", b"# coding: hex\n", "encoding"),
    ],
)
def test_a_file_that_is_not_text_names_the_cause(tmp_path, path, data, cause):
    with pytest.raises(Unreadable, match=cause):
        files_of(tmp_path, {path: data}).read_source(path)


def test_a_huge_file_is_refused(tmp_path):
    files = files_of(tmp_path, {"a.md": ""})
    os.truncate(tmp_path / "a.md", MAX_FILE_BYTES + 1)
    with pytest.raises(Unreadable, match="larger than"):
        files.read_bytes("a.md")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "a.md")
    with pytest.raises(Unreadable):
        Files(tmp_path).read_bytes("a.md")


def test_what_was_looked_for_in_vain_is_remembered(tmp_path):
    files = Files(tmp_path)
    with pytest.raises(Unreadable) as raised:
        files.read_bytes("gone.md")
    assert raised.value.missing
    assert list(files.record.refused) == ["gone.md"]
