"""The pytest plug-in."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def samples() -> Path:
    """The folder of real public files that `WORKCRIB_SAMPLES` names."""
    if not (folder := os.environ.get("WORKCRIB_SAMPLES")):
        pytest.skip("WORKCRIB_SAMPLES is not set")
    return Path(folder).resolve()
