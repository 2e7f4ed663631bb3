import errno
from urllib.error import URLError

import pytest

from mmposemask.errors import InputError, one_line


@pytest.mark.parametrize(
    ("error", "start"),
    [
        (OSError(errno.ENOSPC, "No space left", "out/a.json"), "out/a.json: no space left; free"),
        (URLError("no route"), "could not download a config's starting weights (no route); "),
        (InputError("Caught in a worker\n  File x\nInputError: a.jpg: is cut\n"), "a.jpg: is cut"),
    ],
)
def test_an_error_reads_as_one_line_with_its_place_first(error, start):
    assert one_line(error).startswith(start) and "\n" not in one_line(error)
