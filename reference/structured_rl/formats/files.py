"""Reading and writing files, for every format."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from structured_rl.exact.errors import InputError


class UnreadableFile(InputError):
    """A file is missing, too large or not in its format."""


class UnwritableFile(InputError):
    """A file cannot be created."""


def parse_json(data: bytes | str, source: str) -> object:
    """A JSON document whose decimals stay as written."""
    try:
        return json.loads(data, parse_float=Decimal)
    except (ValueError, RecursionError) as cause:
        raise UnreadableFile(f"{source} is not JSON: {cause}") from None


def read_json(path: Path) -> object:
    try:
        return parse_json(path.read_bytes(), str(path))
    except OSError as cause:
        raise UnreadableFile(f"cannot read {path}: {cause.strerror}") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file with the same name, which takes the place of `path` only if the block finishes."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".structured-rl-") as folder:
            yield Path(folder, path.name)
            os.replace(Path(folder, path.name), path)
    except OSError as cause:
        raise UnwritableFile(f"cannot write {path}: {cause.strerror}") from None
