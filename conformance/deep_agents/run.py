import archive
from capture import role

for name in ("keeper", "visitor", "trainee", "coder"):
    with role(name):
        getattr(archive, name).invoke({"messages": [("user", "Hello.")]})
