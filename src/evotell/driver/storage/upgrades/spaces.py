"""The upgrades of the searches that have learnt of open axes."""

from evotell.core.codec import Upgrade

FROM_1: dict[str, Upgrade] = {"CMAESSearch": lambda fields: fields.update(extent=None)}
