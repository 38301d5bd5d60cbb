"""The Index of a small project, for the tests in index/."""

from support import write
from toolint.index.lookups import Index
from toolint.project.files import Files


def index_of(folder, files):
    return Index(Files(write(folder, files)), sorted(name for name in files if name.endswith(".py")))
