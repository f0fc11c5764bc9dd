from numpy.typing import DTypeLike

class BaseVariable:
    dtype: DTypeLike | None

class ContinuousVariable(BaseVariable):
    domain: list[float]

class ContextualVariable(ContinuousVariable): ...

class DiscreteVariable(BaseVariable):
    values: set[object]

class BaseConstraint: ...

class LessThanConstraint(BaseConstraint):
    value: float

class GreaterThanConstraint(BaseConstraint):
    value: float

class BoundsConstraint(BaseConstraint):
    range: list[float]

class BaseObjective: ...
class MinimizeObjective(BaseObjective): ...
class MaximizeObjective(BaseObjective): ...

class Constant:
    value: object

class VOCS:
    variables: dict[str, BaseVariable]
    objectives: dict[str, BaseObjective]
    constraints: dict[str, BaseConstraint]
    constants: dict[str, Constant]
