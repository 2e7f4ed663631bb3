from mmposemask.media import read_image
from mmposemask.training.demo import DemoSize, run_demo

SHORT = DemoSize(
    train_rooms=4, test_rooms=1, frames_per_room=2, reconstructions=20, mae_epochs=1, pose_epochs=25
)


def test_a_short_demo_learns_quietly_and_resumes(tmp_path, capfd):
    result = run_demo(tmp_path, SHORT)
    scores = result.scores.as_dict()
    assert scores["AP50"] > 0.2
    assert all(read_image(path).std() > 10 for path in result.pictures.values())
    printed = capfd.readouterr()
    assert not printed.out
    assert "Fine-tuning" in printed.err

    written = result.checkpoint.stat().st_mtime_ns
    assert run_demo(tmp_path, SHORT).scores.as_dict() == scores
    assert result.checkpoint.stat().st_mtime_ns == written
