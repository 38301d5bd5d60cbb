"""Small projects on disk."""

from toolint.config.file import Configs
from toolint.project.files import Files
from toolint.project.guard import Guard
from toolint.project.layout import Layout
from toolint.readers.context import Context, Shared


def files_of(root, contents):
    """Writes text as UTF-8, with its line ends as given."""
    for path, content in contents.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Files(root)


def context_of(files, named=""):
    """What a reader is handed for the one scope of `files`."""
    layout = Layout(files, [named])
    (scope,) = layout.scopes()
    return Context(layout, scope, Configs(files).of(""), Shared(lambda _: None, Guard(), None, {}))
