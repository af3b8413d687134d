"""Finished runs that are kept in a folder, one file each.

What was asked for cannot say whether a learner's code and settings are still the same. So runs are kept in batches.
A batch is named by one of its runs, and is reused only if a whole replay of that seed gives that name again.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from structured_rl.display.numbers import counted, shortened
from structured_rl.errors import InputError
from structured_rl.formats.files import UnwritableFile, read_text
from structured_rl.formats.runs import FORMAT, Run, read_runs, run_document, write_json

_FILE = re.compile(r"(?P<batch>\w+-(?P<replayed>\d+)-\w+)-(?P<seed>\d+)\.json")


class KeptRuns:
    """One learner's runs of some seeds. A file is named ASKED-REPLAYED-BEHAVIOUR-SEED.json."""

    def __init__(self, folder: Path, asked: object, seeds: Collection[int]) -> None:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as cause:
            raise UnwritableFile(f"cannot keep finished runs in {folder}: {cause.strerror}") from None
        self._folder = folder
        self._asked = digest(asked)
        names = (_FILE.fullmatch(file.name) for file in folder.glob(f"{self._asked}-*"))
        kept = [name for name in names if name and int(name["seed"]) in seeds]
        self.seeds_to_replay = sorted({int(name["replayed"]) for name in kept})
        self._kept_batches = {name["batch"] for name in kept}
        self._batches: list[str] = []
        """Those that the learner belongs to, as it is now."""

    def keep(self, run: Run) -> None:
        """A replay names its batch, and so does the first run of a new one."""
        if run.seed in self.seeds_to_replay or not self._batches:
            batch = f"{self._asked}-{run.seed}-{digest(run_document(replace(run, seconds=0)))}"
            self._batches.append(batch)
        else:
            batch = min(self._batches)
        file = self._folder / f"{batch}-{run.seed}.json"
        write_json({"format": FORMAT, "runs": [run_document(run)], "checksum": _checksum(run, file)}, file)

    def reusable(self, seeds: Iterable[int]) -> tuple[list[Run], str]:
        """Once the replays are kept: the runs that they confirm, and what to say of the learner."""
        if not self._kept_batches.issuperset(self._batches):
            return [], "does not repeat its kept runs, so it ran afresh"
        runs = [run for run in map(self._read, seeds) if run]
        listed = shortened(str(run.seed) for run in runs)
        which = f"seed {listed}" if len(runs) == 1 else f"the seeds {listed}"
        return runs, f"reused {counted(len(runs), 'kept run')}, of {which}" if runs else ""

    def _read(self, seed: int) -> Run | None:
        """None if the file is missing or damaged."""
        for batch in sorted(self._batches):
            file = self._folder / f"{batch}-{seed}.json"
            with suppress(InputError):
                for run in read_runs(file):
                    if json.loads(read_text(file)).get("checksum") == _checksum(run, file):
                        return run
        return None


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]


def _checksum(run: Run, file: Path) -> str:
    return digest([file.name, run_document(run)])
