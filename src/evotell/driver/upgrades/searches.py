"""The upgrades of the strategies' and the controllers' state."""

from evotell.core.codec import Upgrade

FROM_1: dict[str, Upgrade] = {}
