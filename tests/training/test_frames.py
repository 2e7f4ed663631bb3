from dataclasses import replace

import av
import numpy as np
import pytest

from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.labels.origins import find_origins
from mmposemask.media import VideoReader, read_image, video
from mmposemask.seating.plan import Region, SeatPlan, encode_plan
from mmposemask.training import frames
from mmposemask.training.frames import Ranking, sample_frames


def film(path, length, codec="h264", gop=250):
    """Ten frames a second, in which a bar moves on by one pixel a frame."""
    path.parent.mkdir(exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=10, options={"g": str(gop), "bf": "2"})
        stream.codec_context.width, stream.codec_context.height = 256, 32
        for index in range(length):
            image = np.zeros((32, 256, 3), np.uint8)
            image[:, index : index + 8] = 255
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        container.mux(stream.encode())
    return path


def bar(image):
    return int(np.argmax(image.mean(axis=(0, 2)) > 128))


def test_each_frame_keeps_its_video_and_time_in_the_entry_and_the_name(tmp_path):
    videos = [film(tmp_path / "a" / "Día 1.mp4", 60), film(tmp_path / "b" / "Día 1.mp4", 30)]
    out = tmp_path / "out"
    assert main(["data", "frames", *map(str, videos), "--out", str(out), "--count", "6"]) == 0
    images = read_labels(out / "frames.json").images
    origins = find_origins([replace(image, extra={}) for image in images])
    for image, origin in zip(images, origins, strict=True):
        assert (origin.video, origin.time) == (image.extra["video"], image.extra["time"])
        assert bar(read_image(out / "images" / image.file_name)) / 10 == origin.time
    assert [origin.video == origins[0].video for origin in origins] == [True] * 4 + [False] * 2
    assert not (out / ".candidates").exists()


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "h264"), ("a.mkv", "hevc"), ("a.ts", "h264"), ("a.avi", "mpeg4"), ("a.avi", "h264")],
)
def test_key_frames_alone_are_those_of_the_whole_video(tmp_path, name, codec):
    reader = VideoReader(film(tmp_path / name, 60, codec, gop=10))
    whole = {frame.index: bar(frame.image) for frame in reader}
    keys = reader.key_frames[1::2].tolist()
    assert len(keys) >= 3
    assert [(each.index, bar(each.image)) for each in reader.frames_at(keys)] == [
        (index, whole[index]) for index in keys
    ]


def test_a_long_video_is_sampled_from_its_key_frames(tmp_path, monkeypatch):
    monkeypatch.delattr(video, "decode_from")
    assert len(sample_frames([film(tmp_path / "a.mp4", 240, gop=5)], tmp_path / "out", 5)) == 5


def test_a_short_video_gives_all_that_it_has(tmp_path):
    path = film(tmp_path / "a.mp4", 4)
    paths = sample_frames([path, path], tmp_path / "out", 10)
    assert [bar(read_image(each)) for each in paths] == [0, 1, 2, 3]


def test_an_interrupted_run_resumes_and_another_is_refused(tmp_path, monkeypatch):
    videos, written, write = [film(tmp_path / "a.mp4", 40)], [], frames.write_image
    expected = [path.name for path in sample_frames(videos, tmp_path / "whole", 5)]

    def interrupt_once(path, image):
        written.append(path)
        if len(written) == 20:
            raise KeyboardInterrupt
        write(path, image)

    monkeypatch.setattr(frames, "write_image", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        sample_frames(videos, tmp_path / "out", 5)
    assert [path.name for path in sample_frames(videos, tmp_path / "out", 5)] == expected
    assert len(written) == 41
    with pytest.raises(InputError, match="other count"):
        sample_frames(videos, tmp_path / "out", 3)
    sample_frames(videos, tmp_path / "out", 3, overwrite=True)
    assert len(list((tmp_path / "out" / "images").iterdir())) == 3


def test_a_no_consent_zone_is_blanked_before_a_frame_is_ranked_or_written(tmp_path, capsys):
    path, out, seats = film(tmp_path / "a.mp4", 9), tmp_path / "out", tmp_path / "seats.csv"
    plan = SeatPlan((256, 32), (Region("no-consent", "", (0, 0, 32, 32)),))
    ranking = Ranking(lambda path: float(read_image(path).max()), {})
    sample_frames([path], tmp_path / "ranked", 3, ranking=ranking, seats=plan)
    assert all(i.extra["unsure"] < 128 for i in read_labels(tmp_path / "ranked/frames.json").images)

    command = ["data", "frames", str(path), "--out", str(out), "--count", "3"]
    seats.write_bytes(encode_plan(replace(plan, size=(512, 64))))
    assert main([*command, f"--seats={seats}"]) == 2
    assert "a.mp4: is 256 x 32" in capsys.readouterr().err and not out.exists()
    seats.write_bytes(encode_plan(plan))
    assert (main(command), main([*command, f"--seats={seats}"])) == (0, 2)
    assert main([*command, f"--seats={seats}", "--overwrite"]) == 0
    assert [read_image(each).max() < 128 for each in out.rglob("*.jpg")] == [True] * 3


def test_a_ranking_keeps_the_most_unsure(tmp_path):
    ranking = Ranking(lambda path: bar(read_image(path)) / 10, {})
    paths = sample_frames([film(tmp_path / "a.mp4", 9)], tmp_path / "out", 3, ranking=ranking)
    assert [bar(read_image(path)) for path in paths] == [8, 7, 6]
