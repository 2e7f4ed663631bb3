import numpy as np

from mmposemask.reports.counts import counted


def test_one_is_singular_and_thousands_are_set_apart():
    assert [counted(n, "person") for n in (0, 1, np.int64(57_000))] == [
        "0 people",
        "1 person",
        "57,000 people",
    ]
    assert counted(2, "image") == "2 images"
