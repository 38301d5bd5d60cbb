"""Turns a scope's files into Roles. One module per framework or file format."""
