"""How the state classes differ from those of older formats.

An upgrade takes the fields of a stored object, whose own members are upgraded already, and leaves
those of the next format. A class that no longer exists is listed with `removed`: the run then keeps
its results and its report, and a new search goes on from its best points.
"""

from evotell.core.codec import Upgrade
from evotell.driver.storage.upgrades import controllers, driver, strategies
from evotell.driver.storage.upgrades.remnant import Remnant, removed

__all__ = ["UPGRADES", "Remnant", "removed"]

UPGRADES: dict[int, dict[str, Upgrade]] = {
    1: driver.FROM_1 | controllers.FROM_1 | strategies.FROM_1
}
"""By the format that they lead on from, and the class's label."""
