"""Tests that need something a user's machine may lack."""

import os

import pytest


def unavailable(reason):
    """Skip with the reason, except under `.ci/run`, where nothing may be missing."""
    if os.environ.get("FOOTNOTER_TESTS_MAY_NOT_SKIP"):
        pytest.fail(f"needed in CI: {reason}")
    pytest.skip(reason)
