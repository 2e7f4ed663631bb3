import pytest

from mmposemask.errors import InputError
from mmposemask.outputs import claim_run

OUTPUTS = ("model.pth", "configs", "images/*.jpg")


@pytest.fixture
def claim(tmp_path):
    def claim_with(seed=0, **options):
        options = {"overwrite": False, **options}
        return claim_run(tmp_path / "run.json", {"seed": seed}, outputs=OUTPUTS, **options)

    return claim_with


@pytest.fixture
def write(tmp_path):
    def write_file(name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("kept")
        return tmp_path / name

    return write_file


def test_the_same_job_resumes_and_another_needs_overwrite(claim, write):
    assert not claim()
    ours, other = write("configs/a.py"), write("notes.txt")
    assert claim()
    with pytest.raises(InputError, match="other seed"):
        claim(1)
    assert ours.exists()
    assert not claim(1, overwrite=True)
    assert (ours.exists(), other.exists()) == (False, True)


@pytest.mark.parametrize("name", ["configs/mine.py", "images/mine.jpg"])
def test_overwrite_never_empties_a_folder_that_holds_no_run_of_ours(claim, write, name):
    theirs = write(name)
    with pytest.raises(InputError, match="not ours"):
        claim(overwrite=True)
    assert theirs.exists()


@pytest.mark.parametrize("name", ["model.pth", "configs/mine.py"])
def test_overwrite_never_deletes_an_input(claim, write, name):
    claim()
    needed = write(name)
    with pytest.raises(InputError, match="is an input"):
        claim(1, overwrite=True, inputs=[None, "hf:some/model", needed])
    assert needed.exists()
