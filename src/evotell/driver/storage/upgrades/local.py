"""The upgrades of the local searches' state, and of what carries their details and reports."""

from evotell.core.codec import Upgrade

FROM_1: dict[str, Upgrade] = {
    "ConstrainedSearch": lambda fields: fields.update(grain=0.0),
    "Handover": lambda fields: fields.update(
        radius=0.1, hasty=False, columns=0, zeros=0, signed=False
    ),
    "Report": lambda fields: fields.update(slopes=None),
    "Scored": lambda fields: fields.update(details=None),
}
