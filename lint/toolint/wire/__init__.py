"""The JSON that model APIs and MCP exchange. Readers, the audit and `live/` know these shapes only through here.

tools      definitions (what is one), tools (read one), schemas, hosted, tool_lists, documents
messages   messages (the parser), arguments, replies, endings, refusals, answers (that end a turn), chat
requests   requests, request_tools, request_fields, standing (without its conversation), endpoints (by its URL)
"""
