from mmposemask.media import read_image
from mmposemask.training.demo import PICTURE, DemoSize, run_demo

SHORT = DemoSize(6, 1, 1, frames_per_room=2, reconstructions=20, mae_epochs=1, pose_epochs=16)


def test_a_short_demo_learns_quietly_and_resumes(tmp_path, capfd):
    (scores,) = run_demo(tmp_path, SHORT).scores.values()
    assert scores.overall.ap50 > 0.2
    for picture in (PICTURE, "template.png", "reconstructions/preview.jpg"):
        assert read_image(tmp_path / picture).std() > 10
    printed = capfd.readouterr()
    assert not printed.out
    assert "Fine-tuning" in printed.err

    assert list(run_demo(tmp_path, SHORT).scores.values()) == [scores]
    assert "Fine-tuning" not in capfd.readouterr().err
