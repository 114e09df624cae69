import os
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import pytest
from hypothesis import settings
from support import simulated

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Data that may not be copied into the project."""
    folder = os.environ.get("CATDIF_SHARED")
    if not folder:
        pytest.skip("CATDIF_SHARED is not set to the folder that holds timss2019/ and public-data/")
    return Path(folder)


@pytest.fixture(scope="session")
def biased_log():
    """A log with impact and a few strongly biased items, and the mask of those."""
    return simulated(examinees=3000, length=20, max_exposure=0.2, impact=0.5, dif_share=0.1, dif_size=0.8)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path
