"""The Index of a small project, for the tests in index/."""

from support import write
from toolint.index.lookups import Index
from toolint.project.files import Files
from toolint.project.scope_paths import ScopePaths
from toolint.project.walk import ScopeFiles


def index_of(folder, files):
    return Index(door := Files(write(folder, files)), ScopePaths(door, ScopeFiles("", tuple(sorted(files)))))
