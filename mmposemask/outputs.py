"""Write results so that they appear whole, and never replace other results unasked."""

import hashlib
import json
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mmposemask.errors import InputError

# The record of a folder in mid-change, so that a kill cannot leave half a run to resume.
_BEING_REPLACED = b'{"being replaced": true}'


@contextmanager
def whole_file(path: Path, *, shared: bool = False) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which becomes `path` if the block succeeds.

    The next run reuses the scratch file that a kill leaves behind, unless `path` is `shared` by
    several writers, who each need their own.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    tag = uuid.uuid4().hex if shared else text_digest(path.name)
    scratch = path.with_name(f".{tag}.partial{path.suffix}")
    try:
        with naming(path, in_place_of=scratch):
            yield scratch
            scratch.replace(path)
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def naming(path: Path, in_place_of: Path | None = None) -> Iterator[None]:
    """Put `path` in the errors that name no file, as that of a full disk does not."""
    try:
        yield
    except OSError as error:
        if error.errno and str(error.filename) in ("None", str(in_place_of)):
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise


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
    ledger = ledger_of(path)
    ours = ledger.read_text("ascii", "replace").split() if ledger.exists() else []
    if not overwrite and path.exists() and _digest(path) not in ours:
        raise InputError(f"{path}: was edited, or is from elsewhere; move it or add --overwrite")
    with whole_file(path) as scratch:
        yield scratch
        with ledger.open("a") as file:  # first, so that a kill leaves no file that is not listed
            print(_digest(scratch), file=file)


def ledger_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.written")


def claim_run(
    record: Path,
    settings: Mapping[str, Any],
    *,
    outputs: Iterable[str],
    overwrite: bool,
    inputs: Iterable[str | Path | None] = (),
    root: Path | None = None,
    aside: Path | None = None,
) -> bool:
    """Make the folder of `record` hold this job's results alone. True if the job resumes.

    `outputs` are glob patterns for what the job writes there, or in `root`. If they exist and
    `record` holds other `settings`, they are refused; on `overwrite`, they are deleted, or moved
    to `aside`. Nothing replaces one of `inputs`, nor, without a record of ours, anything but files
    that are named in full.
    """
    wanted = json.loads(json.dumps(settings, default=str))
    try:
        earlier = dict(json.loads(record.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        earlier = {}
    if earlier == wanted and not overwrite:
        return True

    folder, patterns = root or record.parent, list(outputs)
    existing = [path for pattern in patterns for path in folder.glob(pattern)]
    needed = [Path(each).resolve() for each in inputs if each]
    for path in existing:
        if any(each.is_relative_to(path.resolve()) for each in needed):
            raise InputError(f"{path}: is an input, and would be replaced; choose a new --out")
        if not earlier and (path.is_dir() or path.relative_to(folder).as_posix() not in patterns):
            raise InputError(f"{path}: is in the way, and is not ours; choose a new --out")
    if existing and not overwrite:
        changed = [key for key in wanted if earlier.get(key) != wanted[key]]
        origin = f"a run with other {', '.join(changed)}" if earlier else "elsewhere"
        raise InputError(f"{existing[0]}: is from {origin}; choose a new --out or add --overwrite")
    if existing:
        write_result(record, _BEING_REPLACED, overwrite=True)
    if aside:
        delete_outputs(aside.parent, [aside.name])
        _move_into(aside, existing)
    else:
        delete_outputs(folder, patterns)
    write_result(record, json.dumps(wanted, indent=2).encode(), overwrite=True)
    return False


@contextmanager
def tentative_run(
    record: Path,
    settings: Mapping[str, Any],
    *,
    outputs: Sequence[str],
    overwrite: bool,
    inputs: Iterable[str | Path | None] = (),
) -> Iterator[None]:
    """As `claim_run`, but a mistake that shows in the block leaves the folder as it was.

    `outputs` are names beside `record`.
    """
    folder, aside = record.parent, record.with_name(".replaced")
    earlier = record.read_bytes() if record.exists() else None
    resumes = claim_run(
        record, settings, outputs=outputs, overwrite=overwrite, inputs=inputs, aside=aside
    )
    try:
        yield
    except InputError:
        if not resumes:
            write_result(record, _BEING_REPLACED, overwrite=True)
            delete_outputs(folder, outputs)
            _move_into(folder, list(aside.glob("*")))
            write_result(record, earlier, overwrite=True) if earlier else record.unlink()
            delete_outputs(folder, [aside.name])
        raise
    delete_outputs(folder, [aside.name])


def _move_into(folder: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        folder.mkdir(exist_ok=True)
        path.rename(folder / path.name)


def delete_outputs(folder: Path, patterns: Iterable[str]) -> None:
    for path in [path for pattern in patterns for path in folder.glob(pattern)]:
        shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()


def fingerprint(source: str | Path) -> str:
    """What tells one input from another: a file's name and hash, or any other name as it is."""
    path = Path(source)
    return f"{path.name} sha256:{_digest(path)}" if path.is_file() else str(source)


def text_digest(text: str) -> str:
    """A short hash that can stand in a file name."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:16]


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()[:16]
