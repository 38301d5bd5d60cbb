import pytest

from support import flagged


@pytest.mark.parametrize(
    ("own", "name", "is_reported"),
    [("wind_check", "tide_check", True), ("run_check", "tide_check", False), ("wind_table", "tide_table", False)],
)
def test_a_name_with_the_verb_last_counts_where_the_roles_tools_are_named_so(tmp_path, own, name, is_reported):
    source = f"""
    from google.adk.agents import Agent

    def {own}(): ...

    root_agent = Agent(name="pilot", model="m", instruction="For harbours, use `{name}`.", tools=[{own}])
    """
    assert (("unknown-tool", name) in flagged(tmp_path, {"agent.py": source})) is is_reported
