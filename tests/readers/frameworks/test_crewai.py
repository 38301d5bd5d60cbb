import random
import re

import pytest

import sources
import support
from sources import results, signatures
from toolint.readers.frameworks.crewai.objects import wire_name

HEADER = '''
from crewai import Agent, Crew, Process, Task
from crewai.tools import BaseTool, tool

@tool("Find Invoice")
def find(number: str, year: int = 2020):
    """Find an invoice by its number."""

@tool
def send_reminder(to: str):
    """Email a reminder to a customer."""

def clerk(role="Clerk", backstory="You keep the books.", **more):
    return Agent(role=role, goal="Get paid", backstory=backstory, **more)
'''
read = sources.reader(HEADER)
FIND, SEND = "find_invoice(number*, year*)", "send_reminder(to*)"
DELEGATION = (
    "delegate_work_to_coworker(task*, context*, coworker*) ask_question_to_coworker(question*, context*, coworker*)"
)
PROJECT = {
    "app/crew.py": """
        from crewai import Agent, Crew, Task
        from crewai.project import CrewBase, agent, crew, task, tool
        from app.tools import find, send_reminder

        @CrewBase
        class Office:
            @tool
            def finder(self):
                return find

            @agent
            def clerk(self):
                return Agent(config=self.agents_config["clerk"])

            @task
            def chase(self):
                return Task(config=self.tasks_config["chase"])

            @task
            def remind(self):
                return Task(config=self.tasks_config["remind"], tools=[send_reminder])

            @crew
            def crew(self):
                return Crew(agents=self.agents, tasks=self.tasks)
        """,
    "app/tools.py": HEADER.partition("def clerk")[0],
    "app/config/agents.yaml": "clerk:\n  role: Clerk\n  tools: [finder]\n  allow_delegation: true\n  llm: gpt-4o\n",
    "app/config/tasks.yaml": """
        chase:
          description: Use the find_invoice tool for {customer}.
          agent: clerk
        remind:
          description: Use the find_invoice tool, then the send_reminder tool.
          agent: clerk
        """,
}


def flagged(folder, source):
    return support.flagged(folder, {"app.py": HEADER + source}, select=("hidden-tool", "unknown-tool"))


@pytest.mark.parametrize(
    ("name", "seen"),
    [
        ("getDoc", "get_doc"),
        ("HTMLPageReader", "html_page_reader"),
        ("Read a café's menu (PDF)", "read_a_cafes_menu_pdf"),
        ("3d view", "_3d_view"),
    ],
)
def test_names_are_cleaned(name, seen):
    assert wire_name(name) == seen


def test_a_cleaned_name_is_valid_and_stays_as_it_is():
    chance = random.Random(1)
    for _ in range(300):
        clean = wire_name("".join(chance.choices("aB3 _'é-字", k=chance.randrange(120))))
        assert re.fullmatch(r"[a-z0-9_]{0,64}", clean)
        assert wire_name(clean) == clean


def test_yaml_gives_one_role_for_each_task(tmp_path):
    roles = support.roles(tmp_path, PROJECT)
    assert {role.id: (signatures(role), role.model, role.is_complete) for role in roles} == {
        "app/crew.py:Clerk#chase": (FIND, "gpt-4o", True),
        "app/crew.py:Clerk#remind": (SEND, "gpt-4o", True),
    }
    assert [hole.label for prompt in roles[0].prompts for hole in prompt.text.holes] == ["customer"]


def test_a_tasks_tools_hide_the_agents(tmp_path):
    (finding,) = support.findings(tmp_path, PROJECT, select=("hidden-tool", "unknown-tool"))
    assert (finding.rule, finding.tool) == ("hidden-tool", "find_invoice")


def test_a_missing_yaml_file_is_named(tmp_path):
    files = {path: text for path, text in PROJECT.items() if not path.endswith("agents.yaml")}
    assert "unreadable-file" in dict(support.flagged(tmp_path, files))


def test_an_empty_list_of_task_tools_keeps_the_agents(tmp_path):
    assert signatures(read(tmp_path, 'Task(description="Go.", agent=clerk(tools=[find]), tools=[])')) == FIND


def test_kickoff_fills_placeholders(tmp_path):
    source = 'Crew(tasks=[Task(description="Chase {who}.", agent=clerk())]).kickoff(inputs={"who": "Ada"})'
    assert "Chase Ada." in support.prompt(read(tmp_path, source))


def test_a_tool_class_and_its_namesake(tmp_path):
    source = """
        class Ledger(BaseTool):
            name: str = "ReadLedger"
            description: str = "Read the ledger."
            def _run(self, page: int = 1):
                raise ValueError("No such page")
        clerk(tools=[Ledger(), Ledger(), Ledger(name="Old books")])
        """
    role = read(tmp_path, source)
    assert signatures(role) == "read_ledger(page*) read_ledger_2(page*) old_books(page*)"
    assert any("No such page" in text for text in results(role, "read_ledger"))


@pytest.mark.parametrize(("others", "tools"), [("", ""), ('clerk("Lawyer")', DELEGATION)])
def test_delegation_needs_a_coworker(tmp_path, others, tools):
    source = f'a = clerk(allow_delegation=True)\nCrew(agents=[a, {others}], tasks=[Task(description="Go.", agent=a)])'
    assert signatures(read(tmp_path, source, "Clerk")) == tools


def test_a_manager_may_name_the_tools_of_its_crew(tmp_path):
    source = """
a, b = clerk(tools=[find]), clerk("Mailer", tools=[send_reminder])
job = Task(description="Use the send_reminder tool.", agent=a)
Crew(agents=[a, b], tasks=[job], process=Process.hierarchical, manager_llm="gpt-4o")
"""
    assert signatures(read(tmp_path, source, "Crew Manager")) == f"{FIND} {DELEGATION}"
    assert flagged(tmp_path, source) == []
    assert flagged(tmp_path, source.replace("hierarchical", "sequential")) == [("hidden-tool", "send_reminder")]


def test_memory_artifacts_and_skills_add_tools(tmp_path):
    role = read(tmp_path, 'clerk(memory=True, artifacts=True, skills=["skills"])')
    assert support.tool_names(role) == ["search_memory", "save_to_memory", "save_artifact", "load_skill"]


@pytest.mark.parametrize(("name", "is_fine"), [("FindInvoice", True), ("Find Invoice", True), ("find_bill", False)])
def test_any_spelling_that_runs_is_fine(tmp_path, name, is_fine):
    found = flagged(tmp_path, f'clerk(backstory="Always call the `{name}` tool.", tools=[find])')
    assert found == ([] if is_fine else [("unknown-tool", name)])


@pytest.mark.parametrize(
    "source",
    [
        'clerk(mcps=["https://example.com/mcp"])',
        "from crewai_tools import MCPServerAdapter\nwith MCPServerAdapter({}) as found: clerk(tools=[find, *found])",
        "import vendor\nclerk(config=vendor.load())",
        'import vendor\nAgent(role="Clerk", **vendor.load())',
        'import vendor\nclerk()\nTask(description="Go.", agent=vendor.pick(), tools=[find])',
    ],
)
def test_what_is_unknown_is_a_gap(tmp_path, source):
    assert not read(tmp_path, source, "Clerk").is_complete


def test_an_unknown_config_invents_no_tools(tmp_path):
    assert signatures(read(tmp_path, "import vendor\nclerk(config=vendor.load(), tools=[find])")) == FIND


def test_a_crew_that_is_built_several_times_has_each_role_once(tmp_path):
    main = """
        from app.crew import Office
        def run():
            Office().crew().kickoff(inputs={"customer": "Ada"})
        def train():
            Office().crew().train(3)
        def inspect():
            return Office().chase()
        """
    assert [role.variant for role in support.roles(tmp_path, PROJECT | {"main.py": main})] == ["chase", "remind"]


def test_a_name_of_which_cleaning_leaves_nothing_is_a_finding(tmp_path):
    source = (
        HEADER.replace("Find Invoice", "查找发票") + 'Agent(role="clerk", goal="Bill.", backstory="", tools=[find])'
    )
    [found] = support.findings(tmp_path, {"main.py": source}, select=["invalid-schema"])
    assert found.message == "In `查找发票`, its name is empty."


def test_an_object_with_a_name_a_description_and_a_function_is_a_tool(tmp_path):
    code = """
class Wrapper:
    def __init__(self, name, description, func):
        self.name, self.description, self.func = name, description, func
    def __call__(self, *args):
        return self.func(*args)
def pay(number: str): ...
clerk(tools=[Wrapper("Pay Invoice", "Pay one invoice.", pay)])
"""
    assert support.tool_names(support.role(tmp_path, {"app.py": HEADER + code})) == ["pay_invoice"]
