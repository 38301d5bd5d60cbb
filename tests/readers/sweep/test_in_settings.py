"""Tools and prompts that a harness keeps in settings of its own design."""

import pytest

from support import flagged, report

ORDER = "You run a tea shop. Call the brew_tea tool first. Then call the ring_till tool."
TOOLS = """
kitchen:
  tools:
    brew_tea:
      {about}: Make one pot of tea.
      {working}: bin/brew
"""


def names(folder, files):
    return [tool.name for project in report(folder, files).survey.projects for tool in project.tools]


@pytest.mark.parametrize("about", ["description", "docstring"])
def test_a_nested_prompt_is_held_against_nested_tools(tmp_path, about):
    files = {
        "kit.yaml": TOOLS.format(about=about, working="command"),
        "main.py": "import yaml\n",
        "shop.yaml": f"agent:\n  texts:\n    system_template: {ORDER}\n",
    }
    assert flagged(tmp_path, files) == [("unknown-tool", "ring_till")]


def test_a_catalogue_of_other_things_holds_no_tools(tmp_path):
    assert names(tmp_path, {"kit.yaml": TOOLS.format(about="description", working="homepage"), "main.py": ""}) == []
