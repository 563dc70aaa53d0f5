"""Public data sets, read from the folder that BUYCAST_TEST_DATA names. None of them is in the repository."""

import os
from pathlib import Path

import pytest


def require(available, what):
    """Skip a test whose prerequisite is missing, except in CI, where nothing may be skipped."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def real_file(name):
    folder = os.environ.get("BUYCAST_TEST_DATA")
    require(folder, "the public data sets: set BUYCAST_TEST_DATA")
    return Path(folder) / name
