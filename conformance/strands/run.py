import harbour
from capture import role

for name, agent in {
    "clerk": harbour.clerk,
    "pilot": harbour.pilot,
    "master": harbour.master,
    "day_watch": harbour.day,
    "night_watch": harbour.night,
}.items():
    with role(name):
        agent("Hello")
