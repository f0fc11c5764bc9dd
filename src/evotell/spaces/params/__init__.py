"""Named parameters: a pydantic model as the space."""

from evotell.spaces.params.marks import Log
from evotell.spaces.params.space import Params

__all__ = ["Log", "Params"]
