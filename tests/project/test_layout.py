import pytest

from stores import files_of
from toolint.project.layout import Layout, walker
from toolint.project.root import find_root


def scopes(root, paths, named=("",), **options):
    files = files_of(root, paths if isinstance(paths, dict) else dict.fromkeys(paths, ""))
    return {scope.folder: set(scope.paths) for scope in Layout(files, named, walker(files, **options)).scopes()}


def test_each_file_belongs_to_the_nearest_project(tmp_path):
    assert scopes(tmp_path, ["a.py", "one/pyproject.toml", "one/src/b.py", "pkg/__init__.py", "pkg/setup.py"]) == {
        "": {"a.py", "pkg/__init__.py", "pkg/setup.py"},
        "one": {"one/pyproject.toml", "one/src/b.py"},
    }


def test_a_named_file_brings_its_whole_scope_and_no_other(tmp_path):
    paths = ["a.py", "one/setup.py", "one/b.py", "one/inner/package.json", "two/setup.py"]
    assert scopes(tmp_path, paths, ["one/b.py"]) == {"one": {"one/setup.py", "one/b.py"}}


@pytest.mark.parametrize(
    "path", ["tests/a.py", "test_a.py", "a.spec.ts", "node_modules/x/a.py", "env/a.py", "out/a.py"]
)
def test_tests_environments_and_ignored_files_count_only_when_named(tmp_path, path):
    contents = {".gitignore": "out/", "env/pyvenv.cfg": "", path: ""}
    assert scopes(tmp_path, contents) == {"": {".gitignore"}}
    assert path in scopes(tmp_path, contents, [path])[""]


@pytest.mark.parametrize(("others", "is_listed"), [(["lib/idna-3.0.dist-info/RECORD"], False), ([], True)])
def test_packages_that_are_installed_beside_a_handler_are_skipped(tmp_path, others, is_listed):
    paths = ["lib/handler.py", "lib/openai/client.py", "lib/openai-2.0.dist-info/RECORD", *others]
    assert {"lib/handler.py", "lib/openai/client.py"} & scopes(tmp_path, paths)[""] == set(paths[: 1 + is_listed])


@pytest.mark.parametrize("path", ["tests/test_a.py", "out/deep/a.py"])
def test_a_named_folder_brings_what_it_holds(tmp_path, path):
    assert path in scopes(tmp_path, {".gitignore": "out/", path: ""}, [path.partition("/")[0]])[""]


def test_the_nearest_ignore_file_wins_and_a_bad_line_is_passed_over(tmp_path):
    contents = {
        ".gitignore": "\ufeff*.md\r\n!\r\n[z-a]\r\n",
        "a.md": "",
        "p/.gitignore": "!b.md",
        "p/b.md": "",
        "p/c.md": "",
    }
    assert scopes(tmp_path, contents) == {"": {".gitignore", "p/.gitignore", "p/b.md"}}


def test_excluded_paths_are_left_out(tmp_path):
    assert scopes(tmp_path, ["a.py", "old/b.py"], excluded=lambda path: path == "old/") == {"": {"a.py"}}


def test_the_root_is_the_repository_else_the_working_directory_else_the_path(tmp_path):
    files_of(tmp_path, {"repo/.git/HEAD": "", "repo/src/a.py": "", "plain/src/a.py": ""})
    assert find_root([tmp_path / "repo/src/a.py"], tmp_path) == tmp_path / "repo"
    assert find_root([tmp_path / "plain/src"], tmp_path / "plain") == tmp_path / "plain"
    assert find_root([tmp_path / "plain/src/a.py"], tmp_path / "repo") == tmp_path / "plain/src"
