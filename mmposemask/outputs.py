"""Write results so that they appear whole, and never replace other results unasked."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmposemask.errors import InputError


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_result(path: Path, content: bytes, *, overwrite: bool) -> None:
    """Write `content` whole. A file that holds something else is replaced only on `overwrite`."""
    if not overwrite and path.exists() and path.read_bytes() != content:
        raise InputError(f"{path}: holds another result; choose a new --out or add --overwrite")
    with whole_file(path) as scratch:
        scratch.write_bytes(content)


@contextmanager
def own_file(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """As `whole_file`, for a result that grows from run to run and that users may edit.

    A hidden ledger beside it holds the hashes of what we wrote. Anything else is somebody's work.
    """
    ledger = path.with_name(f".{path.name}.written")
    ours = ledger.read_text().split() if ledger.exists() else []
    if not overwrite and path.exists() and _digest(path) not in ours:
        raise InputError(f"{path}: was edited, or is from elsewhere; move it or add --overwrite")
    with whole_file(path) as scratch:
        yield scratch
        with ledger.open("a") as file:  # first, so that a kill leaves no file that is not listed
            print(_digest(scratch), file=file)


def claim_run(
    record: Path,
    settings: Mapping[str, Any],
    *,
    outputs: Iterable[str],
    overwrite: bool,
    preparations: Iterable[str] = (),
    root: Path | None = None,
) -> None:
    """Make the folder of `record` hold this job's results alone, so that the job can resume.

    `outputs` are glob patterns for what the job writes there, or in `root`. If they exist and
    `record` does not hold the same `settings`, they are another job's: refused, or deleted on
    `overwrite`. So are `preparations`, unless they are all that a recorded job got as far as.
    """
    wanted = json.loads(json.dumps(settings, default=str))
    try:
        earlier = dict(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        earlier = {}
    results, prepared = (
        [path for pattern in patterns for path in (root or record.parent).glob(pattern)]
        for patterns in (outputs, preparations)
    )
    if not overwrite and earlier == wanted:
        return
    if not overwrite and (theirs := results or ([] if earlier else prepared)):
        changed = [key for key in wanted if earlier.get(key) != wanted[key]]
        origin = f"a run with other {', '.join(changed)}" if earlier else "elsewhere"
        raise InputError(f"{theirs[0]}: is from {origin}; choose a new --out or add --overwrite")
    record.unlink(missing_ok=True)  # first, so that a kill cannot leave half a run to resume
    for path in (*results, *prepared):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    write_result(record, json.dumps(wanted, indent=2).encode(), overwrite=True)


def fingerprint(source: str | Path) -> str:
    """What tells one input from another: a file's name and hash, or any other name as it is."""
    path = Path(source)
    return f"{path.name} sha256:{_digest(path)}" if path.is_file() else str(source)


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()[:16]
