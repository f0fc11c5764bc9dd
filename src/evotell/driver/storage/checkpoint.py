"""The checkpoint file: an uncompressed zip of `state.json` and `arrays.bin`."""

import json
import zipfile
from pathlib import Path

import numpy as np

from evotell.core import codec
from evotell.core.domain import Domain
from evotell.core.space import Space
from evotell.driver.records.history import as_lists
from evotell.driver.storage.replacing import replacing
from evotell.driver.storage.saved import Saved
from evotell.driver.storage.upgrades import UPGRADES, Remnant
from evotell.spaces.cube import Cube

FORMAT = 2
_TREE, _BLOCK = "state.json", "arrays.bin"
_SAMPLE = 4096  # numbers


class CheckpointError(ValueError):
    """A file cannot be resumed from: it is damaged, too new, or from another space."""


class OtherSpaceError(CheckpointError):
    """A sound file is from another space."""

    def __init__(self, message: str, sample: dict[str, list[object]] | None = None) -> None:
        super().__init__(message)
        self.sample: dict[str, list[object]] | None = sample
        """Some of its results in the user's terms, if it has any."""


def beside(path: Path, suffix: str) -> Path:
    """A file that goes with a checkpoint."""
    path = path.resolve()
    return path.with_name(f"{path.name}.{suffix}")


def too_new(path: Path, version: int) -> str:
    """What to say of a file from a later release."""
    return f"{path} has the newer format {version}, and this evotell reads up to {FORMAT}: upgrade"


def write[X](path: Path, saved: Saved, space: Space[Domain, X]) -> None:
    """Replace a file in one step, so that a crash leaves the last good one."""
    tree, block = codec.encode(saved, [space.domain])
    header = {"format": FORMAT, "space": space.fingerprint(), "state": tree}
    if isinstance(space.domain, Cube):  # only its bounds can change
        header["sample"] = _sample(saved, space)
    text = json.dumps(header, separators=(",", ":"), default=str)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_TREE), text)
        archive.writestr(zipfile.ZipInfo(_BLOCK), block)


def _sample[X](saved: Saved, space: Space[Domain, X]) -> dict[str, list[object]]:
    """The best results, and as many of every rank, which keep their meaning in another space."""
    results = saved.engine.results()
    count = max(1, _SAMPLE // (2 + space.domain.width) // 2)
    spread = np.linspace(0, len(results), count, endpoint=False, dtype=np.int64)
    chosen = results[np.union1d(np.arange(count), spread)[: len(results)]]
    return as_lists(saved.table(space, chosen))


def read[X](path: Path, space: Space[Domain, X]) -> tuple[Saved, Space[Domain, X]]:
    """What `write` stored, in any format so far, and the space in which its rows have meaning.

    Nothing in the file is run or imported.
    """
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
                    raise zipfile.BadZipFile("it has been compressed")
                header, block = json.loads(archive.read(_TREE)), archive.read(_BLOCK)
            version, fingerprint = int(header["format"]), header.get("space")
        except Exception as error:
            message = f"{path} is cut short, damaged or not an evotell checkpoint: {error}"
            raise CheckpointError(message) from error
    if version > FORMAT:
        raise CheckpointError(too_new(path, version))
    if (stored := space.as_stored(str(fingerprint), version)) is None:
        raise OtherSpaceError(
            f"{path} is from another space: {fingerprint!s:.300}, not {space.fingerprint():.300}",
            header.get("sample"),
        )
    upgrades = [listed for number, listed in UPGRADES.items() if number >= version]
    try:
        saved, substitutes = codec.decode(header["state"], block, [stored.domain], upgrades)
        if not isinstance(saved, Saved):
            raise TypeError("it does not hold an optimizer")
        if any(isinstance(substitute, Remnant) for substitute in substitutes):
            saved.engine.replace_search()
    except Exception as error:
        raise CheckpointError(f"{path} cannot be loaded: {error}") from error
    return saved, stored
