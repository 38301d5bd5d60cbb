"""One module for each output format. Each has `findings(report)`, `roles(survey)` or both, which return text.

`show` holds the text format's `roles`, and `search` both formats of that command.
"""

CHECK_FORMATS = ("text", "json", "github")
SHOW_FORMATS = ("text", "json")
