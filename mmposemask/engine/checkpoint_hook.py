"""Save checkpoints so that a kill or a full disk never costs the last good one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from unittest.mock import patch

from mmengine.fileio import LocalBackend
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner

from mmposemask.outputs import whole_file, write_result
from mmposemask.registry import HOOKS


@HOOKS.register_module()
class WholeCheckpointHook(CheckpointHook):
    """The stock hook deletes the old file first, then writes the new one in place.

    This one takes the same options. The new file appears whole, and only then does the old one go.
    """

    def after_train_epoch(self, runner: Runner) -> None:
        with _saving_safely():
            super().after_train_epoch(runner)

    def after_val_epoch(self, runner: Runner, metrics: Any) -> None:
        with _saving_safely():
            super().after_val_epoch(runner, metrics)

    def after_train_iter(self, runner: Runner, *args: Any, **kwargs: Any) -> None:
        if not self.by_epoch:
            with _saving_safely():
                super().after_train_iter(runner, *args, **kwargs)


@contextmanager
def _saving_safely() -> Iterator[None]:
    outdated: set[Path] = set()

    def put(_: LocalBackend, content: bytes, path: str) -> None:
        write_result(Path(path), content, overwrite=True)
        outdated.discard(Path(path))

    with (
        patch.multiple(LocalBackend, put=put, remove=lambda _, path: outdated.add(Path(path))),
        patch(f"{CheckpointHook.__module__}.open", _open_whole),
    ):
        yield
    for path in outdated:
        path.unlink(missing_ok=True)


@contextmanager
def _open_whole(path: str, mode: str) -> Iterator[IO[str]]:
    """For `last_checkpoint`, by which `--resume` finds its file."""
    with whole_file(Path(path)) as scratch, scratch.open(mode) as file:
        yield file
