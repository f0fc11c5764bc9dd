"""From rows to a model's instances, through the model's own validators."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, ValidationError

from evotell.core.arrays import Rows
from evotell.spaces.params.annotations import Annotations
from evotell.spaces.params.columns import Point
from evotell.spaces.params.describe import describe, digest, same
from evotell.spaces.params.fields import Reader
from evotell.spaces.params.named import Named
from evotell.spaces.params.nodes import Fixed, Parameter, leaves
from evotell.spaces.params.values import filled, parts

_TRIES = 10_000  # random points, among which the validators must accept one
_SAMPLES = 16
_HALVINGS = 40
_PROBES = 100  # random points, at which it sees what the validators do


class Instances[ModelT: BaseModel]:
    """A model's fields as one way of reading annotations finds them, and each row's instance."""

    def __init__(self, model: type[ModelT], types: Annotations) -> None:
        self.model: type[ModelT] = model
        self.shallow: bool = types.shallow
        self._fields = Reader(types).record(model)
        fields = list(leaves(self._fields))
        self.parameters: list[Parameter] = [f for f in fields if isinstance(f, Parameter)]
        self.fixed: list[Fixed] = [f for f in fields if isinstance(f, Fixed)]
        self.named: Named = _named(model, self.parameters)
        self.samples: Rows = self._accepted_rows()
        gaps = np.square(self.samples - self.samples.mean(axis=0)).sum(axis=1)
        self.anchor: Rows = self.samples[gaps.argmin()]
        """The most central of the samples, towards which a rejected point is moved."""
        effects, changed = self._probe()
        self.effects: str = digest(str(effects).encode()) if effects else ""
        """A digest of what the validators reject or change among some points, if they do."""
        self.changed: frozenset[str] = frozenset(changed)
        """The parameters whose values they changed there."""
        if not types.shallow:
            self._check_init()

    def decode(self, rows: Rows) -> list[ModelT]:
        """A new, validated instance for each row."""
        instances = []
        for index, point in enumerate(self.named.decode(rows)):
            try:
                instances.append(self._instance(point))
            except ValidationError:
                instances.append(self._repaired(rows[index : index + 1]))
        return instances

    def point(self, given: ModelT | Point) -> dict[str, object]:
        """The values of an instance or a dump, under their dotted paths."""
        return dict(parts(self._fields, given))

    def validated(self, row: Rows) -> Point:
        """The values of a row's instance."""
        return self.point(self.decode(row[None])[0])

    def _instance(self, point: Point) -> ModelT:
        # In strict mode, a dataclass would have to come as an instance.
        data = filled(self._fields, point)
        return self.model.model_validate(data, strict=False, by_alias=False, by_name=True)

    def _repaired(self, row: Rows) -> ModelT:
        """The instance at the edge of what is accepted, on the line from the anchor to a row."""
        accepted, rejected = self.anchor[None], self.named.domain.snap(row)
        instance = self._instance(self.named.decode(accepted)[0])
        for _ in range(_HALVINGS):
            middle = (accepted + rejected) / 2
            try:
                instance, accepted = self._instance(self.named.decode(middle)[0]), middle
            except ValidationError:
                rejected = middle
        return instance

    def _accepted_rows(self) -> Rows:
        """Random rows that the validators accept. Always the same."""
        domain, generator = self.named.domain, np.random.default_rng(0)
        accepted: list[Rows] = []
        for _ in range(_TRIES):
            row = domain.points(generator.random((1, domain.draws)))
            try:
                self._instance(self.named.decode(row)[0])
                accepted.append(row)
            except ValidationError as error:
                complaint = error.errors()[0]
            if len(accepted) == _SAMPLES:
                break
        if not accepted:
            raise ValueError(
                f"{self.model.__name__} rejects all of {_TRIES:,} random points "
                f"({''.join(f'{part}: ' for part in complaint['loc'])}{complaint['msg']}). "
                "State so narrow a rule as a constraint, not as a validator"
            )
        return np.concatenate(accepted)

    def _probe(self) -> tuple[list[str], list[str]]:
        domain, effects, changed = self.named.domain, list[str](), list[str]()
        uniforms = np.random.default_rng(1).random((_PROBES, domain.draws))
        for index, sent in enumerate(self.named.decode(domain.points(uniforms))):
            try:
                got = self.point(self._instance(sent))
            except ValidationError:
                effects.append(f"{index} rejected")
            else:
                names = [name for name in sent if not same(got.get(name), sent[name])]
                effects += (f"{index} {name} {_rounded(got.get(name))}" for name in names)
                changed += names
        return effects, changed

    def _check_init(self) -> None:
        """Refuse a parameter that never reaches the instances."""
        if not (defaults := {p.name: p.default for p in self.parameters if p.through_init}):
            return
        sent, got = self.named.decode(self.samples), list(map(self.validated, self.samples))
        for name, default in defaults.items():
            ignored = all(same(point.get(name, default), default) for point in got)
            if ignored and not all(same(point.get(name, default), default) for point in sent):
                raise ValueError(
                    f"the field {name} cannot be searched: "
                    "the model's own __init__ leaves it at its default, whatever it is given"
                )


def _named(model: type[BaseModel], parameters: Sequence[Parameter]) -> Named:
    if not parameters:
        raise ValueError(
            f"{model.__name__} has no field to search: give its numbers bounds, "
            "as in rate: float = Field(ge=0, le=10)"
        )
    axes = {parameter.name: parameter.axis for parameter in parameters}
    if len(axes) < len(parameters):
        raise ValueError(f"two fields of {model.__name__} have the same name or alias")
    return Named(axes, {p.name: p.when for p in parameters if p.when})


def _rounded(value: object) -> str:
    """The last digits of a float may differ between machines."""
    return f"{value:.6g}" if isinstance(value, float) else describe(value)
