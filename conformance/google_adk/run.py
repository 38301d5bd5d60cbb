import asyncio

from capture import role
from google.adk.runners import InMemoryRunner
from orchard import grader, lab, packer, picker, root_agent, scout

for agent in (scout, lab, picker, packer, grader, root_agent):
    with role(agent.name):
        asyncio.run(InMemoryRunner(agent=agent).run_debug('{"row": 1}', quiet=True))
