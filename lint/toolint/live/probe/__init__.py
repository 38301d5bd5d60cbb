"""`toolint probe`: tries a role's own prompt and tools against an OpenAI-compatible server.

the server    address, connection (HTTP), replies, servers (what each kind reports)
the request   choice (which roles), subject (what a role sends), order (the call to ask for)
the checks    trial (the requests made for one role), checks/, verdict, output
"""
