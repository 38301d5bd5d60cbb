import os
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("support")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

for name in ("NO_COLOR", "FORCE_COLOR", "TOOLINT_DEBUG", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
    os.environ.pop(name, None)

_cache_home = TemporaryDirectory(prefix="toolint-cache-")  # removed when the process ends
os.environ["XDG_CACHE_HOME"] = _cache_home.name
