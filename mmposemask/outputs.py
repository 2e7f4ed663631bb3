"""Write results so that they appear whole, and never replace other results unasked."""

import json
import uuid
from collections.abc import Iterator, Mapping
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


def claim_run(record: Path, settings: Mapping[str, Any], *, overwrite: bool) -> bool:
    """Note a job's `settings` in `record`, and tell whether the job resumes an earlier run.

    False means that outputs beside the record, if any, are not this job's and must be made anew.
    Settings that differ from the recorded ones are refused unless `overwrite` is set.
    """
    wanted = json.loads(json.dumps(settings, default=str))
    if record.exists() and not overwrite:
        try:
            earlier = json.loads(record.read_bytes())
            changed = [key for key in {**earlier, **wanted} if earlier.get(key) != wanted.get(key)]
        except (ValueError, TypeError):
            changed = ["settings"]
        if not changed:
            return True
        raise InputError(
            f"{record.parent}: holds a run with other {', '.join(changed)} (see {record.name}); "
            "choose a new --out or add --overwrite"
        )
    write_result(record, json.dumps(wanted, indent=2).encode(), overwrite=True)
    return False
