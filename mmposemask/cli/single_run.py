"""Keep a command from running twice at once. Both would resume, and write the same files."""

import argparse
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mmposemask.errors import InputError
from mmposemask.outputs import text_digest


@contextmanager
def single_run(args: argparse.Namespace) -> Iterator[None]:
    """Other commands may share the folder, as `predict` does with a video for each GPU."""
    paths = [
        (name, str(each.resolve()))
        for name, value in vars(args).items()
        for each in (value if isinstance(value, list) else [value])
        if isinstance(each, Path)
    ]
    key = text_digest(repr([args.run.__module__, sorted(paths)]))
    lock = FileLock(Path(tempfile.gettempdir(), f"mmposemask-{key}.lock"))
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{args.out}: this command is still writing there; wait for it, or stop it"
        ) from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows deletes it on release
            Path(lock.lock_file).unlink()
        lock.release()
