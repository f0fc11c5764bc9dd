"""A pydantic model as the space."""

import warnings
from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticUndefined

from evotell.core.arrays import Rows
from evotell.core.space import Column, Space
from evotell.spaces.cube import Cube
from evotell.spaces.params.annotations import Annotations
from evotell.spaces.params.axes import Choices, plain
from evotell.spaces.params.columns import Point, gathered
from evotell.spaces.params.describe import UNKNOWN, describe, digest, is_simple
from evotell.spaces.params.fields import Reader
from evotell.spaces.params.inverse import Inverse, same
from evotell.spaces.params.named import Named
from evotell.spaces.params.nodes import UNSHOWN, Fixed, Parameter, leaves
from evotell.spaces.params.values import filled, parts

_TRIES = 10_000  # random points, among which the validators must accept one
_ANCHORS = 16
_HALVINGS = 40
_PROBES = 100  # random points, at which a fingerprint sees what the validators do
_RESOLUTION = 1e-11  # of a parameter's values, within which an instance is reproduced


class Params[ModelT: BaseModel](Space[Cube, ModelT]):
    """Named parameters: the fields of a pydantic model. Candidates are instances of the model.

    It searches numbers that have both bounds or an `Around`, bools, `Literal` and `Enum` choices,
    vectors that are marked with a space such as `Permutations`, and any records, tuples, unions and
    lists of bounded length that hold those. Of a union, only the chosen member is searched. Any
    other field keeps its default, as does one that has a default and `frozen=True`.

    The model's own validators run on every candidate. A point that they reject is moved towards
    one that they accept, as far as it must be, before it is handed out.

    Args:
        model: The model's class.

    Raises:
        TypeError: If a field's type cannot be searched, naming the field.
        ValueError: If a field's bounds cannot, or the validators reject nearly every point.
    """

    def __init__(self, model: type[ModelT]) -> None:
        if not (isinstance(model, type) and issubclass(model, BaseModel)):
            raise TypeError(f"Params takes a subclass of pydantic.BaseModel, got {model!r:.80}")
        self.model: type[ModelT] = model
        self._read(Annotations())

    def _read(self, types: Annotations) -> None:
        model = self.model
        self._shallow = types.shallow
        self._fields = Reader(types).record(model)
        parameters = [leaf for leaf in leaves(self._fields) if isinstance(leaf, Parameter)]
        self._fixed = [leaf for leaf in leaves(self._fields) if isinstance(leaf, Fixed)]
        self._defaults = {
            p.name: p.default for p in parameters if p.default is not PydanticUndefined
        }
        if not parameters:
            raise ValueError(
                f"{model.__name__} has no field to search: give its numbers bounds, "
                "as in rate: float = Field(ge=0, le=10)"
            )
        if len({parameter.name for parameter in parameters}) < len(parameters):
            raise ValueError(f"two fields of {model.__name__} have the same name or alias")
        when = {parameter.name: parameter.when for parameter in parameters if parameter.when}
        self._named = Named({parameter.name: parameter.axis for parameter in parameters}, when)
        accepted = self._accepted_rows()
        self._anchor = accepted[[np.square(accepted - accepted.mean(axis=0)).sum(axis=1).argmin()]]
        self._samples = accepted
        points = [self._validated(row) for row in accepted]
        slack = {name: _slack([p.get(name) for p in points]) for name in self._named.parameters}
        self._inverse = Inverse(self._named, self._validated, slack)
        self._validation = self._describe_validation()
        if not types.shallow:
            self._check_effect([p for p in parameters if p.through_init], points)

    def __repr__(self) -> str:
        return f"Params({self.model.__name__})"

    @property
    def domain(self) -> Cube:
        """What strategies search."""
        return self._named.domain

    def decode(self, rows: Rows) -> Sequence[ModelT]:
        """A new, validated instance for each row."""
        instances = []
        for index, point in enumerate(self._named.decode(rows)):
            try:
                instances.append(self._instance(point))
            except ValidationError:
                instances.append(self._repaired(rows[index : index + 1]))
        return instances

    def encode(self, x: ModelT) -> Rows:
        """The row of an instance."""
        if not isinstance(x, self.model):
            raise TypeError(f"expected an instance of {self.model.__name__}, got {x!r:.80}")
        return self._row(self._point(x))

    def encode_named(self, values: Mapping[str, object]) -> Rows:
        """The row of a dump, or of values under dotted paths. Defaults fill its gaps."""
        point = self._point(gathered(self._named.parameters, values))
        return self._row(self._named.restored(self._defaults | point))

    def columns(self, rows: Rows) -> dict[str, Column]:
        """A column for each parameter, under its dotted path. An Enum gives its members' values."""
        table = self._named.table([self._point(instance) for instance in self.decode(rows)])
        return {name: column for name, column in table.items() if not name.endswith(UNSHOWN)}

    def fingerprint(self) -> str:
        """Each field with its values. What validators do counts, and the model's name does not."""
        texts = {f.name: _fixed_text(f.value) for f in self._fixed if not f.varies}
        known = {name: text for name, text in texts.items() if text != UNKNOWN}
        return self._fingerprint(known) + self._validation + " as in format 1" * self._shallow

    def as_stored(self, fingerprint: str, version: int) -> Params[ModelT] | None:
        """This space or, for a run that began in format 1, the model as it was then read."""
        if version > 1 and fingerprint == self.fingerprint():
            return self
        then = copy(self)
        try:
            then._read(Annotations(shallow=True))
        except TypeError, ValueError:
            return None
        simple = {f.name: _fixed_text(f.value) for f in then._fixed if is_simple(f.value)}
        if fingerprint != (then.fingerprint() if version > 1 else then._fingerprint(simple)):
            return None
        if not (gained := self._gained_since(then)):
            return self
        if not (gained := [name for name in gained if not self._only_ranked(name, then)]):
            return then
        warnings.warn(
            f"the stored run began when {', '.join(gained)} of {self.model.__name__} could not be "
            "searched, and goes on with the values that it had. To search every field, start a new "
            "run, with this one's best point as its guess",
            RuntimeWarning,
            stacklevel=4,
        )
        return then

    def _fingerprint(self, fixed: Mapping[str, str]) -> str:
        listed = "".join(f"; {name} = {text}" for name, text in fixed.items())
        return f"Params({self._named.fingerprint()}{listed})"

    def _gained_since(self, then: Params[ModelT]) -> list[str]:
        """The fields to which a row of an older reading does not give today's values."""
        before, today = then._named.parameters, self._named.parameters
        if gained := [name for name, axis in today.items() if str(before.get(name)) != str(axis)]:
            return gained
        pairs = [(self._validated(row), then._validated(row)) for row in self._samples]
        names = [*before, *(fixed.name for fixed in self._fixed if fixed.inherited)]
        return [n for n in names if any(not same(now.get(n), was.get(n)) for now, was in pairs)]

    def _only_ranked(self, name: str, then: Params[ModelT]) -> bool:
        """Whether a field has the choices that it had, and they have only gained an order."""
        was, now = then._named.axes.get(name), self._named.axes.get(name)
        return isinstance(now, Choices) and now.ordered and str(was) == str(Choices(now.listed))

    def _instance(self, point: Point) -> ModelT:
        # In strict mode, a dataclass would have to come as an instance.
        data = filled(self._fields, point)
        return self.model.model_validate(data, strict=False, by_alias=False, by_name=True)

    def _point(self, given: ModelT | Point) -> dict[str, object]:
        return dict(parts(self._fields, given))

    def _validated(self, row: Rows) -> Point:
        return self._point(self.decode(row[None])[0])

    def _row(self, point: Point) -> Rows:
        """The row whose instance has some values."""
        named = self._named
        if missing := named.missing(point):
            raise ValueError(f"{missing[0].removesuffix(UNSHOWN)} is missing")
        point = named.in_use(point)
        for name in named.vectors.keys() & point.keys():  # as it would come back: a subset rises
            coordinates = np.ravel(named.coordinates(name, point[name]))
            point[name] = named.vectors[name].value(coordinates.tolist())
        try:
            row = self._named.encode(point)
            if missed := self._inverse.misses(row, point):
                raise ValueError(f"the validators reject or change {', '.join(missed)}")
        except ValueError as error:
            if (found := self._inverse.find(point, self._anchor[0])) is None:
                raise ValueError(f"{error}{self._hint}") from None
            row = self.domain.snap(found[None])[0]
        self._check_fixed(point, row)
        return row

    @property
    def _hint(self) -> str:
        raw = self._named.decode(self._anchor)[0]
        changed = self._inverse.misses(self._anchor[0], raw)
        return ", and no point was found that the validators turn into this one" * bool(changed)

    def _check_fixed(self, point: Point, row: Rows) -> None:
        given = [f.name for f in self._fixed if f.name in point and not f.varies]
        # A validator may have derived a fixed field from the parameters.
        expected = self._validated(row) if given else {}
        for name in given:
            if not same(expected.get(name), point[name]):
                raise ValueError(
                    f"{name} is fixed at {expected.get(name)!r:.80}, got {point[name]!r:.80}"
                )

    def _check_effect(self, parameters: Sequence[Parameter], points: Sequence[Point]) -> None:
        """Refuse a parameter that never reaches the instances."""
        sent = self._named.decode(self._samples)
        for name, default in ((p.name, p.default) for p in parameters):
            ignored = all(same(point.get(name, default), default) for point in points)
            if ignored and not all(same(point.get(name, default), default) for point in sent):
                raise ValueError(
                    f"the field {name} cannot be searched: "
                    "the model's own __init__ leaves it at its default, whatever it is given"
                )

    def _describe_validation(self) -> str:
        """A digest of what the validators reject or change among some points, if they do."""
        uniforms = np.random.default_rng(1).random((_PROBES, self.domain.draws))
        effects = []
        for index, sent in enumerate(self._named.decode(self.domain.points(uniforms))):
            try:
                got = self._point(self._instance(sent))
            except ValidationError:
                effects.append(f"{index} rejected")
            else:
                changed = (name for name in sent if not same(got.get(name), sent[name]))
                effects += (f"{index} {name} {_rounded(got.get(name))}" for name in changed)
        return f" validated as {digest(str(effects).encode())}" if effects else ""

    def _accepted_rows(self) -> Rows:
        """Random rows that the validators accept. Always the same."""
        generator = np.random.default_rng(0)
        accepted: list[Rows] = []
        for _ in range(_TRIES):
            row = self.domain.points(generator.random((1, self.domain.draws)))
            try:
                self._instance(self._named.decode(row)[0])
                accepted.append(row)
            except ValidationError as error:
                complaint = error.errors()[0]
            if len(accepted) == _ANCHORS:
                break
        if not accepted:
            raise ValueError(
                f"{self.model.__name__} rejects all of {_TRIES:,} random points "
                f"({''.join(f'{part}: ' for part in complaint['loc'])}{complaint['msg']}). "
                "State so narrow a rule as a constraint, not as a validator"
            )
        return np.concatenate(accepted)

    def _repaired(self, row: Rows) -> ModelT:
        """The instance at the edge of what is accepted, on the line from the anchor to a row."""
        accepted, rejected = self._anchor, self.domain.snap(row)
        instance = self._instance(self._named.decode(accepted)[0])
        for _ in range(_HALVINGS):
            middle = (accepted + rejected) / 2
            try:
                instance, accepted = self._instance(self._named.decode(middle)[0]), middle
            except ValidationError:
                rejected = middle
        return instance


def _fixed_text(value: object) -> str:
    return repr(plain(value)) if is_simple(value) else describe(value)


def _rounded(value: object) -> str:
    """The last digits of a float may differ between machines."""
    return f"{value:.6g}" if isinstance(value, float) else describe(value)


def _slack(values: Sequence[object]) -> float:
    numbers = (n for value in values for n in (value if isinstance(value, tuple) else (value,)))
    return _RESOLUTION * max((abs(n) for n in numbers if isinstance(n, float)), default=0.0)
