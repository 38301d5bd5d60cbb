import harbour
from capture import role

for name in ("office", "pilot", "clerk", "optional", "analyst"):
    agent = getattr(harbour, name)
    with role(agent.name or name):
        agent.run_sync("Hello")
with role("relief"):
    harbour.run_relief()
