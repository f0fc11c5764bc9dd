import pytest

import evotell as et


@pytest.fixture
def spy():
    """A strategy, and the setup of each search that it has started."""
    setups = []

    class WatchedCMAES(et.CMAES):
        def start(self, domain, setup, stream, /):
            setups.append(setup)
            return super().start(domain, setup, stream)

    return WatchedCMAES(), setups
