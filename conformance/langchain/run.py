import desk
from capture import role

QUESTION = {"messages": [("user", "Hello")]}
for name, runnable, given in [
    ("clerk", desk.clerk, QUESTION),
    ("searcher", desk.searcher, QUESTION),
    ("Sea-Pilot", desk.pilot, QUESTION),
    ("chief", desk.chief, QUESTION),
    ("refunder", desk.refunder, {}),
    ("classic", desk.executor, {}),
]:
    with role(name):
        runnable.invoke(given, {"recursion_limit": 3})
