"""One module for each output format. Each has `findings(report)`, `roles(survey)` or both, which return text.

`show` holds the text format's `roles`, and `search` both formats of that command. `sarif` also takes the rules.
The `audit_` modules have `rendered(audit)`. `changes/` holds the formats of `show --since`.
"""

CHECK_FORMATS = ("text", "json", "github", "sarif", "gitlab")
SHOW_FORMATS = ("text", "json", "html")
CHANGE_FORMATS = ("text", "json", "markdown")
AUDIT_FORMATS = ("text", "json")
