import pytest

from support import write
from toolint.config.dependencies import Dependencies
from toolint.project.files import Files

LOCK = (
    'version = 1\n[[package]]\nname = "crewai-tools"\nversion = "0.1"\n[[package]]\nname = "crewai"\nversion = "{}"\n'
)


def is_old(folder, files):
    return Dependencies(Files(write(folder, files)), "").is_older_than("crewai", (1, 9, 0))


@pytest.mark.parametrize(
    "wanted",
    ["==1.8.1", "==1.8.*", "==0.*", "~=1.8.0", "~=0.130", "<1.9", "<=1.8.9", "[tools]>=0.1, <1", "==1.8.1.post2"],
)
def test_a_specifier_holds_a_package_back(tmp_path, wanted):
    assert is_old(tmp_path, {"requirements.txt": f"crewai{wanted}"})


@pytest.mark.parametrize(
    "wanted",
    [
        "",
        "==1.9",
        "==1.*",
        "~=1.8",
        ">=0.130",
        "<2",
        "<=1.9.0",
        "!=1.0",
        "==1.15.0 --hash=sha256:0a1",
        " @ file:///0.1",
    ],
)
def test_a_specifier_lets_the_version_in(tmp_path, wanted):
    assert not is_old(tmp_path, {"requirements.txt": f"crewai{wanted}"})


@pytest.mark.parametrize(
    ("wanted", "expected"), [("^0.130", True), ("~1.8", True), ("1.8.1", True), ("^1.8", False), ("*", False)]
)
def test_poetrys_notation(tmp_path, wanted, expected):
    assert is_old(tmp_path, {"pyproject.toml": f'[tool.poetry.dependencies]\ncrewai = "{wanted}"'}) is expected


@pytest.mark.parametrize(("locked", "expected"), [("0.130.0", True), ("1.15.0", False)])
def test_a_lock_file_says_what_is_installed(tmp_path, locked, expected):
    files = {"requirements.txt": "crewai>=0.1", "uv.lock": LOCK.format(locked).replace("\n", "\r\n").encode()}
    assert is_old(tmp_path, files) is expected
    installed = Dependencies(Files(tmp_path), "")
    assert (installed.is_at_least("crewai", (1, 0, 0)), installed.major_version("crewai")) == (
        not expected,
        int(locked[0]),
    )


def dependencies(folder, requirements="", poetry=""):
    files = {"requirements.txt": requirements, "pyproject.toml": f"[tool.poetry.dependencies]\n{poetry}"}
    return Dependencies(Files(write(folder, files)), "")


@pytest.mark.parametrize(
    ("line", "is_required", "is_extra"),
    [
        ("Rich_Text==1.0 \\\n    --hash=sha256:0a1", True, False),
        ("rich.text [all] (>=1)  # pinned; see the wiki", True, False),
        ("rich-text @ git+https://example.com/a.git#egg=a", True, False),
        ("rich-text>=1.*", True, False),
        ("rich-text; python_version < '3.12'", False, True),
        ("rich-coloured-text", True, False),
        ("rich-text-editor", True, False),
        ("poor-rich-text", False, False),
        ("# rich-text", False, False),
        ("-r rich-text.txt", False, False),
        ("rich_text/wheels/a.whl", False, False),
    ],
)
def test_lines_of_a_requirements_file(tmp_path, line, is_required, is_extra):
    found = dependencies(tmp_path, line)
    assert (found.requires("rich_text"), found.is_extra("rich_text")) == (is_required, is_extra)


@pytest.mark.parametrize(
    ("declared", "is_at_least", "major"),
    [
        ({"requirements": "agno<3,==1.7.*"}, True, 1),
        ({"requirements": "agno~=1.6"}, False, 1),
        ({"requirements": "agno>=1.7"}, True, None),
        ({"requirements": "agno==" + "9" * 5000}, False, None),
        ({"requirements": "other==2"}, False, None),
        ({"poetry": 'agno = "^2.0"'}, True, 2),
        ({"poetry": 'agno = { version = ">= 1.8 < 3" }'}, True, None),
        ({"poetry": 'agno = "^1.0 || ^2.0"'}, False, None),
        ({"poetry": 'agno = "^1.x"'}, False, None),
    ],
)
def test_the_lowest_and_the_major_version(tmp_path, declared, is_at_least, major):
    found = dependencies(tmp_path, **declared)
    assert (found.is_at_least("agno", (1, 7, 0)), found.major_version("agno")) == (is_at_least, major)
