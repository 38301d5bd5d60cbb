"""Small projects on disk."""

from toolint.project.files import Files


def files_of(root, contents):
    """Writes text as UTF-8, with its line ends as given."""
    for path, content in contents.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Files(root)
