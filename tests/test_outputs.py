import pytest

from mmposemask.errors import InputError
from mmposemask.outputs import claim_run, tentative_run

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


def test_a_tentative_run_replaces_the_last_only_if_it_meets_no_mistake(tmp_path, write):
    def run(seed, *, mistake=False):
        options = dict(outputs=("model.pth", "configs"), overwrite=True)
        with tentative_run(tmp_path / "run.json", {"seed": seed}, **options):
            assert not (tmp_path / "configs").exists()
            write(f"configs/{seed}.py")
            if mistake:
                raise InputError("late")

    def files():
        return sorted(path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*"))

    with pytest.raises(InputError, match="late"):
        run(0, mistake=True)
    assert files() == []
    run(1)
    with pytest.raises(InputError, match="late"):
        run(2, mistake=True)
    assert files() == ["configs", "configs/1.py", "run.json"]
    assert claim_run(tmp_path / "run.json", {"seed": 1}, outputs=(), overwrite=False)
    run(3)
    assert files() == ["configs", "configs/3.py", "run.json"]
