import pytest

from scripts import evaluated

LINES = 1_000


def through(tmp_path, steps):
    function = f"function tidy(text) {{ let n = 0; for (const line of text.split('\\n')) n += line.length; {steps} }}"
    return evaluated(tmp_path, f"{function}\ntidy('  // Weigh the leaves.\\n'.repeat({LINES}))")


def test_a_long_text_passes_a_function_that_only_tidies_it(tmp_path):
    result = through(tmp_path, "return text.split('\\n').map((line) => line.trim()).join('\\n');")
    assert result.exact.count("Weigh") == LINES


@pytest.mark.parametrize(
    "steps", ["return n;", "return text.split('\\n').filter((line) => !line.includes('//')).join('\\n');"]
)
def test_any_other_function_is_not_skipped(tmp_path, steps):
    assert "Weigh" not in through(tmp_path, steps).flat


@pytest.mark.parametrize(("known", "expected"), [("'pay'", "find"), ("'find'", "find_2")])
def test_a_name_is_numbered_only_if_it_is_known_to_be_taken(tmp_path, known, expected):
    taken = f"import {{ names }} from 'plugins'; const taken = new Set([{known}, ...names]);"
    loop = "let name = 'find'; while (taken.has(name)) name += '_2';"
    assert evaluated(tmp_path, f"{taken}\n{loop}\nname").exact == expected
