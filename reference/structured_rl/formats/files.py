"""Reading and writing files, for every format, within the limits."""

import json
import os
import reprlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import IO

from structured_rl.errors import InputError, PastLimit
from structured_rl.exact.rationals import rational

MAX_BYTES = 100_000_000
MAX_NESTING = 100


class UnreadableFile(InputError):
    """A file is missing or not in its format."""


class FilePastLimit(UnreadableFile, PastLimit):
    """A file is too large, nests too deep or holds too long a number."""


class UnwritableFile(InputError):
    """A file cannot be created."""


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as cause:
        raise UnreadableFile(f"cannot read {path}: {cause.strerror}") from None
    check_length(data, str(path))
    return data


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, source: str) -> str:
    """UTF-8, or what a byte-order mark says."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as cause:
        line = data.count(b"\n", 0, cause.start) + 1
        raise UnreadableFile(f"{source}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def read_json(path: Path) -> object:
    return parse_json(read_bytes(path), str(path))


def parse_json(data: bytes | str, source: str) -> object:
    """A JSON document whose decimals stay as written, as Decimals. A key may not repeat."""
    check_length(data, source)
    text = decode(data, source) if isinstance(data, bytes) else data.removeprefix("\ufeff")
    if not text or text.isspace():
        raise UnreadableFile(f"{source} is empty")
    too_deep = FilePastLimit(f"{source} nests more than {MAX_NESTING} deep")
    try:
        document = json.loads(text, parse_float=_decimal, parse_int=_integer, object_pairs_hook=_object)
    except json.JSONDecodeError as cause:
        where = f"{source}, line {cause.lineno}, column {cause.colno}"
        found = repr(text[cause.pos : cause.pos + 12]) if cause.pos < len(text) else "the end"
        raise UnreadableFile(f"{where}: this is not JSON: {cause.msg.removesuffix(' at')} at {found}") from None
    except RecursionError:
        raise too_deep from None
    except PastLimit as cause:
        raise FilePastLimit(f"{source}: {cause}") from None
    except UnreadableFile as cause:
        raise UnreadableFile(f"{source}: {cause}") from None
    if _depth(document) > MAX_NESTING:
        raise too_deep
    return document


def write_file(path: Path, content: str | bytes) -> None:
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` if the block finishes. Until then it has no name for a kill to leave."""
    try:
        target = Path(os.path.realpath(path))
        if path.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise UnwritableFile(f"cannot write {path}: it is read-only, or not a regular file")
        with tempfile.TemporaryFile(dir=target.parent) as draft:
            yield draft
            draft.seek(0)
            _replace(target, draft)
    except OSError as cause:
        raise UnwritableFile(f"cannot write {path}: {cause.strerror}") from None


def _replace(target: Path, draft: IO[bytes]) -> None:
    """A rename is one step, so the target is the old file or the whole new one at every moment."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".structured-rl-") as folder:
        with open(new := Path(folder, "new"), "wb") as file:
            shutil.copyfileobj(draft, file)
        if target.exists():
            shutil.copymode(target, new)
        os.replace(new, target)


def check_length(data: bytes | str, source: str) -> None:
    if len(data) > MAX_BYTES:
        raise FilePastLimit(f"{source} is larger than {MAX_BYTES // 10**6} MB")


def _decimal(written: str) -> Decimal:
    if len(written) > 100 or "e" in written or "E" in written:
        rational(written)  # It refuses what is past the limits.
    return Decimal(written)


def _integer(written: str) -> int:
    return int(written) if len(written) < 100 else rational(written).numerator


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        keys = [key for key, _ in pairs]
        [(key, _)] = Counter(keys).most_common(1)
        raise UnreadableFile(f"the key {reprlib.repr(key)} appears twice in the object with keys {reprlib.repr(keys)}")
    return fields


def _depth(document: object) -> int:
    depth, level = 0, [document]
    while containers := [value for value in level if type(value) is list or type(value) is dict]:
        depth += 1
        level = list(chain.from_iterable(each.values() if type(each) is dict else each for each in containers))
    return depth
