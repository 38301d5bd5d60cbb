from capture import role
from desk.crew import Desk, layout_crew, proofread

for index, name in enumerate(["Archivist", "Editor"]):
    crew = Desk().crew()
    crew.tasks = [crew.tasks[index]]
    with role(name):
        crew.kickoff(inputs={"topic": "the old harbour"})
with role("Crew Manager"):
    layout_crew().kickoff()
with role("Proofreader"):
    proofread("A short text.")
