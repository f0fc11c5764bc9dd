from multiprocessing import forkserver, resource_tracker

import pytest


@pytest.fixture(autouse=True, scope="session")
def no_helper_outlives_the_tests():
    """The tests' own process pools start these, and `multiprocessing` never waits for them."""
    yield
    forkserver._forkserver._stop()
    resource_tracker._resource_tracker._stop()
