import signal
from multiprocessing import forkserver, resource_tracker

import pytest
from hypothesis import HealthCheck, settings

_BASE = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", _BASE, derandomize=True)
settings.register_profile("long", _BASE, max_examples=5000)
settings.load_profile("quick")

# Background jobs start with Ctrl-C ignored, and the tests that send it would wait forever.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True, scope="session")
def no_helper_outlives_the_tests():
    """The tests' own process pools start these, and `multiprocessing` never waits for them."""
    yield
    forkserver._forkserver._stop()
    resource_tracker._resource_tracker._stop()
