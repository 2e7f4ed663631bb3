import os
import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def mim():
    """Run mim in a fresh process, in `folder`, and return what it printed."""

    def run(folder, *arguments, work_dir="run"):
        command = [Path(sysconfig.get_path("scripts"), "mim"), *arguments, "--work-dir", work_dir]
        # Two ranks cannot share one GPU, so these runs keep to the CPU.
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parent), "CUDA_VISIBLE_DEVICES": ""}
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=env)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        return done.stdout

    return run
