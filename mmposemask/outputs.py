"""Write results so that they appear whole, and never replace other results unasked."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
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


def claim_run(
    record: Path, settings: Mapping[str, Any], *, outputs: Sequence[str], overwrite: bool
) -> None:
    """Make the folder of `record` hold this job's results alone, so that the job can resume.

    `outputs` are glob patterns for what the job writes there. If they exist and `record` does not
    hold the same `settings`, they are another job's: refused, or deleted on `overwrite`.
    """
    wanted = json.loads(json.dumps(settings, default=str))
    try:
        earlier = dict(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        earlier = {}
    existing = [path for pattern in outputs for path in record.parent.glob(pattern)]
    if overwrite:
        record.unlink(missing_ok=True)  # first, so that a kill cannot leave half a run to resume
        for path in existing:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    elif existing and earlier != wanted:
        changed = [key for key in wanted if earlier.get(key) != wanted[key]]
        origin = f"a run with other {', '.join(changed)}" if earlier else "elsewhere"
        raise InputError(f"{existing[0]}: is from {origin}; choose a new --out or add --overwrite")
    write_result(record, json.dumps(wanted, indent=2).encode(), overwrite=True)


def fingerprint(source: str | Path) -> str:
    """What tells one input from another: a file's name and hash, or any other name as it is."""
    path = Path(source)
    if not path.is_file():
        return str(source)
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return f"{path.name} sha256:{digest.hexdigest()[:16]}"
