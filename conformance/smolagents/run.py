import garden
from capture import role

for name in ("inspector", "foreman", "planner"):
    with role(name):
        getattr(garden, name).run("Look after the garden.")
