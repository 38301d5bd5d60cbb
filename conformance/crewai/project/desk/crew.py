from crewai import LLM, Agent, Crew, Process, Task
from crewai.project import CrewBase, agent, crew, llm, task, tool
from desk.tools import Printer, Scanner, preview, word_counter


@CrewBase
class Desk:
    agents_config = "settings/people.yaml"
    tasks_config = "settings/jobs.yaml"

    @llm
    def house_model(self):
        return LLM(model="gpt-4o")

    @tool
    def ocr(self):
        return Scanner()

    @tool
    def printer(self):
        return Printer("daily")

    @tool
    def second_printer(self):
        return Printer("Daily", description="Send a piece to the spare press.")

    @agent
    def archivist(self):
        return Agent(config=self.agents_config["archivist"])

    @agent
    def editor(self):
        return Agent(config=self.agents_config["editor"], tools=[preview])

    @task
    def research(self):
        return Task(config=self.tasks_config["research"], tools=[])

    @task
    def publish(self):
        return Task(config=self.tasks_config["publish"])

    @crew
    def crew(self):
        return Crew(agents=self.agents, tasks=self.tasks)


def layout_crew():
    designer = Agent(role="Designer", goal="Lay out pages", backstory="You love grids.", tools=[preview], llm="gpt-4o")
    layout = Task(description="Lay out the front page.", expected_output="A layout.", agent=designer)
    return Crew(agents=[designer], tasks=[layout], process=Process.hierarchical, manager_llm="gpt-4o")


def proofread(text):
    reader = Agent(role="Proofreader", goal="Find slips", backstory="Careful.", allow_delegation=True, llm="gpt-4o")
    reader.tools.append(word_counter)
    return reader.kickoff(text)
