import library
from capture import role

for agent in (library.lender, library.desk, library.kiosk, library.branch, library.survey, library.stocktake):
    with role(agent.name):
        agent.run("Hello")
