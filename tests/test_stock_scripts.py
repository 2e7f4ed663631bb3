import sys

import pytest

from mmposemask.stock_scripts import hand_over


@pytest.fixture
def run(monkeypatch, capsys):
    def run(script, *arguments):
        monkeypatch.setattr(sys, "argv", [f"{script}.py", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            hand_over(script)
        return exited.value.code, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    ("scope", "script", "its_own_option"),
    [
        ("mmpose", "train", "--show-dir"),
        ("mmpose", "test", "--badcase"),
        ("mmpretrain", "train", "--no-pin-memory"),
        ("mmpretrain", "test", "--out-item"),
        ("mmdet", "test", "--tta"),
    ],
)
def test_the_scope_picks_the_script_after_a_launcher(run, tmp_path, scope, script, its_own_option):
    config = tmp_path / "config.py"
    config.write_text(f"default_scope = '{scope}'")
    status, printed = run(script, "--local-rank=0", config, "-h")
    assert status == 0
    assert its_own_option in printed


def test_mim_may_ask_for_help_without_a_config(run):
    status, printed = run("train", "-h")
    assert status == 0
    assert "--gpus" not in printed  # mim would then pass it
    assert run("train")[0] == 2


def test_a_config_that_is_missing_or_has_no_scope_is_one_line(run, tmp_path):
    config = tmp_path / "config.py"
    assert run("train", config) == (
        2,
        f"mmposemask: {config}: no such config; `mmposemask config` lists ours\n",
    )
    for text, complaint in ("model = None", "set default_scope"), ("model = dict(", "not read as"):
        config.write_text(text)
        status, printed = run("train", config)
        assert status == 2
        assert complaint in printed and printed.count("\n") == 1
