"""The kinds of value in a job file."""

from typing import Annotated, ClassVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainValidator


def _whole(value: object) -> object:
    """TOML reads 1e5 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


def _choice(value: object) -> object:
    if isinstance(value, str):
        return _text(value)
    if isinstance(value, int | float) and abs(value) < float("inf"):
        return value
    raise ValueError(f"should be text, a finite number, true or false, got {value!r:.60}")


type Whole = Annotated[int, BeforeValidator(_whole)]
type Text = Annotated[str, AfterValidator(_text)]
type Choice = Annotated[object, PlainValidator(_choice)]


class Table(BaseModel):
    """One that refuses unknown keys, and converts nothing."""

    model_config: ClassVar[ConfigDict] = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, defer_build=True
    )
