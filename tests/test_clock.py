import pytest

from mmposemask.clock import seconds


@pytest.mark.parametrize("text", ["3690.5", "61:30.5", "1:01:30.5", "1:1:30.50"])
def test_one_time_in_every_form(text):
    assert seconds(text) == 3690.5


@pytest.mark.parametrize("text", ["", "nan", "inf", "-1", "1:-30", "1:90", "1.5:00", "1:2:3:4"])
def test_what_is_no_time_is_refused(text):
    with pytest.raises(ValueError, match="MM:SS"):
        seconds(text)
