from agents import Runner
from capture import role
from harbour import customs, master, night, pilot

for agent in (customs, pilot, master, night):
    with role(agent.name):
        Runner.run_sync(agent, "Hello.")
