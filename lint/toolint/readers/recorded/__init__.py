"""Reads what a program really sent, or an MCP server really listed, and places it in the project's source.

discovery      finds the recordings
source_words   the words of some source files, with their positions
placing        finds one text or name among those words
bodies         does so for every string of a request
freshness      finds the files, and tells whether they have moved on
roles          makes the Roles
senders        finds the role in source that sent a request
matching       closes that role's Gaps
"""
