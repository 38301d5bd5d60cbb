"""Programs that run agents for the user, and the tools that they bring."""
