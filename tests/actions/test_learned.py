"""From folders of clips to a trained ST-GCN, and back to `actions --model`."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from mmengine.runner import Runner

from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.labels.clips import read_clips

TIMES = np.arange(0, 4, 0.1)


@pytest.fixture
def act(pupil):
    def person(action, t, x=200):
        """Both classes hold a hand up, so that only its motion tells them apart."""
        actor = pupil(1 if t < 2 else 2, x, 200, "hand_raised")
        actor.keypoints[10, 0] += 25 * np.sin(7 * t + x) if action == "wave" else 25 * np.sin(x)
        return actor

    return person


@pytest.fixture
def clips(predicted, act, pupil):
    """Twelve actors, whose tracks break halfway. Somebody passes, and one clip is empty."""
    for actor in range(1, 13):
        for action in ("hold", "wave"):

            def script(t, actor=actor, action=action):
                people = [act(action, t, 30 * actor)] + [pupil(3, 600, 100)] * bool(1.5 < t < 2.5)
                return [] if (actor, action) == (12, "wave") else people

            predicted(f"poses/{action}/person{actor}_01_{action}", script, TIMES)
    Path("poses/hold/._person1_01_hold.poses.jsonl").touch()  # as macOS leaves on a shared disk
    assert main(["data", "clips", "poses", "--out", "data/clips.pkl"]) == 0
    return Path("data/clips.pkl")


def test_clips_have_mmactions_layout_and_no_actor_in_two_splits(clips, act):
    stored = pickle.loads(clips.read_bytes())
    actors = {
        split: {int(name.split("person")[1].split("_")[0]) for name in names}
        for split, names in stored["split"].items()
    }
    assert actors == {"train": set(range(1, 8)), "val": {8, 9}, "test": {10, 11, 12}}
    clip = next(a for a in stored["annotations"] if a["frame_dir"] == "wave/person2_01_wave")
    assert (clip["label"], clip["total_frames"], clip["img_shape"]) == (1, 40, (480, 640))
    assert clip["keypoint_score"].shape == (1, 40, 17)
    expected = [[act("wave", t, 60).keypoints for t in TIMES]]
    np.testing.assert_allclose(clip["keypoint"], expected, atol=0.01)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["poses/wave"], "two or more classes"),
        (["poses", "--test-actors", "nobody"], "the actors are person1, "),
        (["poses", "--test-actors", "person1", "--val-actors", "person1"], "named twice"),
        (["poses", "--actor", "person"], "no actor is left for training"),
        (["poses", "--actor", "subject"], "finds no actor"),
        (["poses", "--out", "other.json"], "end the name with .pkl"),
    ],
)
def test_mistakes_in_making_clips_are_named(clips, capsys, arguments, message):
    assert main(["data", "clips", "--out", "other.pkl", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_a_file_of_clips_holds_data_alone(tmp_path):
    (tmp_path / "clips.pkl").write_bytes(pickle.dumps({"format": Path()}))
    with pytest.raises(InputError, match="it would run pathlib"):
        read_clips(tmp_path / "clips.pkl")


def test_the_runner_trains_it_and_actions_uses_it(clips, shipped, predicted, act):
    overrides = {"work_dir": "run", "log_level": "ERROR", "model.channels": (8, 16)}
    overrides |= {"optim_wrapper.optimizer.lr": 0.02, "train_cfg.max_epochs": 60}
    with pytest.raises(InputError, match=r"model\.num_classes=2"):
        Runner.from_cfg(shipped("stgcn-s_ucf-arg", overrides)).train()
    runner = Runner.from_cfg(shipped("stgcn-s_ucf-arg", overrides | {"model.num_classes": 2}))
    runner.train()
    scores = runner.test()  # the empty clip counts as wrong
    assert scores["action/accuracy"] == scores["action/found"] == pytest.approx(5 / 6)

    def script(t):
        return [act("wave" if t >= 10 else "hold", t)] if t < 20 else []

    lesson = predicted("lesson", script, np.arange(0, 25, 0.04))
    assert main(["actions", str(lesson), "--out", "out", "--model", "run/epoch_60.pth"]) == 0
    lines = Path("out/lesson.intervals.csv").read_text("utf-8").splitlines()
    waves = [line.replace('"', "").split(",")[2:] for line in lines if "action:wave" in line]
    assert [state for state, *_ in waves] == ["yes", "not seen"]
    assert list(map(float, waves[0][1:])) == pytest.approx([10, 20], abs=1.6)
