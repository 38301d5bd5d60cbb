"""A scratch git repository, and the installed command run in it as a user would."""

import os
import subprocess
import sysconfig
from pathlib import Path

import support

COMMAND = Path(sysconfig.get_path("scripts")) / "toolint"


class Repo:
    def __init__(self, folder, files=None):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        self.write(files or {})

    def write(self, files):
        support.write(self.folder, files)

    def commit(self):
        self.git("add", "-A")
        self.git("-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-q", "--allow-empty", "-m", "step")

    def git(self, *arguments):
        return self._run(["git", *arguments], {}, check=True).stdout

    def toolint(self, *arguments, env=None):
        return self._run([COMMAND, *arguments], env or {}, check=False)

    def _run(self, command, env, check):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GIT_"))}
        env = inherited | {"GIT_CONFIG_GLOBAL": os.devnull} | env
        return subprocess.run(command, cwd=self.folder, env=env, capture_output=True, encoding="utf-8", check=check)
