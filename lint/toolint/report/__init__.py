"""One module for each output format. Each has `findings(report)`, `roles(survey)` or both, which return text."""

CHECK_FORMATS = ("text", "json", "github")
SHOW_FORMATS = ("text", "json")
