import subprocess
import sys

from mmposemask.cli.main import main

HOLD = """
import sys
from mmposemask.cli.main import main
from mmposemask.cli.data import convert
convert.run = lambda args: input("running\\n")
convert.run.__module__ = convert.__name__
main(sys.argv[1:])
"""


def test_a_second_run_is_refused_until_the_first_is_killed(classrooms, tmp_path, capsys):
    def convert(name):
        return ["data", "convert", f"{classrooms}/annotations/val.json", f"{tmp_path}/{name}"]

    pipes = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with subprocess.Popen([sys.executable, "-c", HOLD, *convert("a.json")], **pipes) as first:
        assert first.stdout.readline() == "running\n"
        assert main([*convert("a.json"), "--overwrite"]) == 2
        assert "still writing" in capsys.readouterr().err
        assert main(convert("b.json")) == 0
        first.kill()
    assert main(convert("a.json")) == 0
