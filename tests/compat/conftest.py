import subprocess
import sys
from textwrap import dedent

import pytest


@pytest.fixture
def fresh_python(tmp_path):
    """Run code in a new interpreter, in `tmp_path`, and return what it printed."""

    def run(code):
        command = [sys.executable, "-c", dedent(code)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
