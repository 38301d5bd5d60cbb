"""`toolint show` as one page that loads nothing. `outline` links its parts, and `page` puts the sections in order."""

from toolint.report.html.page import roles

__all__ = ["roles"]
