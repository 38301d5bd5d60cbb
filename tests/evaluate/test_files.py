import pytest

import support
from shops import code, offered, shop, verdicts

TEXT = "Be brief.\nThen call `issue_refund` at once.\n"
DATA = {
    "app/__init__.py": "",
    "app/texts/a.md": TEXT,
    "app/a.json": '{"clerk": {\n "text": "Be brief.\\nThen call `issue_refund` at once."}}',
    "app/a.yaml": "clerk:\n  text: |\n    Be brief.\n    Then call `issue_refund` at once.\n",
    "app/a.toml": '[clerk]\ntext = """\nBe brief.\nThen call `issue_refund` at once."""\n',
}


def reading(expression, before=""):
    main = code(f"""
import importlib.resources, tomllib, yaml
from shop_tools import find_order
HERE = Path(__file__).resolve().parent
{before}
Agent(name="a", instructions={expression}, tools=[find_order])
""")
    return {**shop("", DATA), "app/main.py": main}


@pytest.mark.parametrize(
    ("expression", "file", "line"),
    [
        ("open('app/texts/a.md').read()", "texts/a.md", 2),
        ("open('texts/a.md', encoding='utf-8').read().strip()", "texts/a.md", 2),
        ("(HERE / 'texts' / 'a.md').read_text()", "texts/a.md", 2),
        ("(HERE / 'texts/a.md').read_bytes().decode()", "texts/a.md", 2),
        ("Path(__file__).with_name('texts').joinpath('a').with_suffix('.md').read_text()", "texts/a.md", 2),
        ("(Path(__file__).parents[1] / 'app/texts/a.md').open().read()", "texts/a.md", 2),
        ("open(os.path.join(os.path.dirname(__file__), '..', 'app', 'texts', 'a.md')).read()", "texts/a.md", 2),
        ("open(f'{HERE}/texts/a.md').read()", "texts/a.md", 2),
        ("''.join(open(HERE / 'texts/a.md'))", "texts/a.md", 2),
        ("''.join(p.read_text() for p in sorted(HERE.glob('texts/*.md')))", "texts/a.md", 2),
        ("(importlib.resources.files('app') / 'texts/a.md').read_text()", "texts/a.md", 2),
        ("importlib.resources.files(__package__).joinpath('texts', 'a.md').read_text()", "texts/a.md", 2),
        ("importlib.resources.read_text('app.texts', 'a.md')", "texts/a.md", 2),
        ("json.load(open(HERE / 'a.json'))['clerk']['text']", "a.json", 2),
        ("json.loads((HERE / 'a.json').read_text().strip())['clerk']['text']", "a.json", 2),
        ("yaml.safe_load(open(HERE / 'a.yaml'))['clerk'].get('text')", "a.yaml", 4),
        ("yaml.safe_load((HERE / 'a.yaml').read_text().strip())['clerk']['text']", "a.yaml", 4),
        ("yaml.safe_load(open(HERE / 'a.yaml').read().replace('brief', 'x'))['clerk']['text']", "a.yaml", 4),
        ("tomllib.load(open(HERE / 'a.toml', 'rb'))['clerk']['text']", "a.toml", 4),
    ],
)
def test_a_finding_lies_in_the_file_that_was_read(tmp_path, expression, file, line):
    (found,) = support.findings(tmp_path, reading(expression), select=["hidden-tool", "unreadable-file"])
    assert (found.span.file, found.span.line) == (f"app/{file}", line)
    assert support.spelling(tmp_path, found.span) == "issue_refund"


def test_a_bom_and_crlf_move_nothing(tmp_path):
    files = reading("open('texts/a.md').read()")
    files["app/texts/a.md"] = "\ufeffSé.\r\nÉ, call `issue_refund` now.\r\n".encode()
    (found,) = support.findings(tmp_path, files, select=["hidden-tool"])
    assert (found.span.line, found.span.column) == (2, 10)


@pytest.mark.parametrize("path", ["'../outside.md'", "HERE.parent.parent / 'outside.md'", "HERE / 'link.md'", "FULL"])
def test_nothing_outside_the_root_is_read(tmp_path, path):
    outside = tmp_path / "outside.md"
    outside.write_text("Outside text")
    root = support.write(tmp_path / "root", reading(f"open({path}).read()", f"FULL = {str(outside)!r}"))
    (root / "app/link.md").symlink_to(outside)
    assert "Outside text" not in support.prompt(support.role(root, {}))


@pytest.mark.parametrize("paths", [(), ("app",), ("app/texts",)])
@pytest.mark.parametrize("suffix", ["", ".strip()", ".format(a=1)", " + 'More.'"])
def test_a_missing_prompt_file_is_reported(tmp_path, paths, suffix):
    files = reading(f"(HERE / 'texts/gone.md').read_text(){suffix}")
    assert verdicts(tmp_path, files, *paths) == [("unreadable-file", None, "error")]


@pytest.mark.parametrize("paths", [(), ("app/main.py",), ("app/a.yaml",)])
def test_a_broken_data_file_is_reported(tmp_path, paths):
    files = reading("yaml.safe_load(open(HERE / 'a.yaml'))['clerk']['text']") | {"app/a.yaml": "a: 1\nb: [\n"}
    assert [(f.rule, f.span.file) for f in support.findings(tmp_path, files, *paths)] == [
        ("unreadable-file", "app/a.yaml")
    ]


@pytest.mark.parametrize(
    "before",
    [
        "text = path.read_text() if path.exists() else 'Help.'",
        "text = open(path).read() if os.path.isfile(path) else 'Help.'",
        "if not path.exists(): path.write_text('Help.')\ntext = path.read_text()",
        "path.write_text('Help.')\ntext = path.read_text()",
        "with open(path, 'w') as f: f.write('Help.')\ntext = path.read_text()",
        "try: text = path.read_text()\nexcept OSError: text = 'Help.'",
        "text = open(os.getenv('PROMPT', path)).read() if path.exists() else ''",
        "text = (HERE / 'local.md').read_text()",
        "text = (HERE / 'build' / 'a.md').read_text()",
        "text = Path('/etc/shop/a.md').read_text()",
    ],
)
def test_a_file_that_may_well_be_absent_is_no_fault(tmp_path, before):
    files = reading("text", f"path = HERE / 'gone.md'\n{before}") | {".gitignore": "local.md\nbuild/\n"}
    assert verdicts(tmp_path, files) == []


def test_the_fallback_for_an_ignored_file_is_not_the_only_value(tmp_path):
    before = "try: text = (HERE / 'local.md').read_text()\nexcept OSError: text = 'Help.'"
    assert "{local.md}" in support.prompt(support.role(tmp_path, reading("text", before) | {".gitignore": "local.md"}))


LISTED = """
    table = {"find": find_order, "refund": issue_refund}
    names = json.load(open(Path(__file__).parent / "conf/tools.json"))
    Agent(name="a", instructions="Call `issue_refund` now.", tools=[table[name] for name in names])
"""


def test_a_role_is_checked_with_the_file_that_picks_its_tools(tmp_path):
    files = shop(LISTED, {"conf/tools.json": '["find"]'})
    assert offered(tmp_path, files) == ["find_order"]
    assert verdicts(tmp_path, files, "conf") == [("hidden-tool", "issue_refund", "error")]


def test_a_broken_list_of_tools_is_a_fault_and_proves_no_absence(tmp_path):
    assert verdicts(tmp_path, shop(LISTED, {"conf/tools.json": '["find"'})) == [("unreadable-file", None, "error")]
