"""How the state classes differ from those of older formats.

An upgrade takes the fields of a stored object, whose own members are upgraded already, and leaves
those of the next format. A class that no longer exists is listed with `removed`: the run then keeps
its results and its report, and a new search goes on from its best points.
"""

from evotell.core.codec import Upgrade
from evotell.driver.storage.upgrades import discrete, driver, hop, local, searches, spaces
from evotell.driver.storage.upgrades.remnant import Remnant, removed

__all__ = ["UPGRADES", "Remnant", "removed"]

UPGRADES: dict[int, dict[str, Upgrade]] = {
    1: driver.FROM_1 | searches.FROM_1 | discrete.FROM_1 | hop.FROM_1 | local.FROM_1 | spaces.FROM_1
}
"""By the format that they lead on from, and the class's label."""
