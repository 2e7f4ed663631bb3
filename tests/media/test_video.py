import wave
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from mmposemask.errors import InputError
from mmposemask.media import VideoReader, write_image, write_video
from mmposemask.media.decoding import decode_from
from mmposemask.media.timeline import read_timeline
from mmposemask.outputs import whole_file

COUNT = 150
TEXTURE = cv2.resize(np.random.default_rng(0).integers(0, 256, (12, 80, 3), np.uint8), (640, 96))
CODECS = {".gif": "gif", ".webm": "libvpx", ".mpg": "mpeg2video", ".mov": "libx265"}
PLAYABLE = [".mp4", ".mov", ".mkv", ".webm", ".ts", ".avi", ".flv"]


def picture(number):
    """A panning texture under a bar that spells `number` in binary."""
    image = TEXTURE[:, 3 * number : 3 * number + 128].copy()
    image[:16] = ((number >> np.arange(8) & 1) * 255).repeat(16)[:, None]
    return image


def number_in(image):
    return int(((image[8, 8::16, 1] > 128) << np.arange(8)).sum())


def film(path, ticks=range(COUNT), prepare=lambda stream: None):
    """Write a frame at each tick of 1/30 s, with a key frame every 15."""
    codec = CODECS.get(path.suffix, "libx264")
    with av.open(path, "w") as container:
        options = {"g": "15"} | ({"x265-params": "log-level=none"} if codec == "libx265" else {})
        stream = container.add_stream(codec, rate=30, options=options, width=128, height=96)
        stream.codec_context.pix_fmt = "rgb8" if codec == "gif" else "yuv420p"
        prepare(stream)
        for number, tick in enumerate(ticks):
            frame = av.VideoFrame.from_ndarray(picture(number), format="bgr24")
            frame.pts = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("suffix", [*PLAYABLE, ".mpg", ".gif"])
def test_index_and_time_belong_to_the_picture_however_it_is_reached(tmp_path, suffix):
    path = film(tmp_path / f"leçon 1{suffix}")
    for choice, expected in [
        ({}, range(COUNT)),
        ({"fps": 100}, range(COUNT)),
        ({"start": 2.2, "end": 4, "fps": 5}, range(66, 120, 6)),
    ]:
        reader = VideoReader(path, **choice)
        frames = list(reader)
        assert [frame.index for frame in frames] == list(expected)
        assert [number_in(frame.image) for frame in frames] == list(expected)
        np.testing.assert_allclose([f.time for f in frames], np.divide(expected, 30), atol=0.005)
        assert len(reader) == len(expected)
        assert reader.damaged == []


def test_the_files_own_rate_keeps_every_frame_despite_rounded_timestamps(tmp_path):
    assert len(list(VideoReader(film(tmp_path / "a.mkv"), fps=30))) == COUNT


def test_decoding_begins_near_the_first_chosen_frame(tmp_path):
    path = film(tmp_path / "a.mp4")
    index, _ = next(decode_from(path, read_timeline(path, until=np.inf), 140))
    assert 125 <= index <= 140


@pytest.mark.parametrize("fps", [None, 7])
def test_resuming_gives_the_rest_of_an_uninterrupted_run(tmp_path, fps):
    reader = VideoReader(film(tmp_path / "a.mp4"), fps=fps, start=0.31)
    whole = list(reader)
    for done in 0, 9, len(whole) - 1:
        rest = list(reader.frames(after=whole[done].index))
        assert [(f.index, f.time) for f in rest] == [(f.index, f.time) for f in whole[done + 1 :]]
        assert all((a.image == b.image).all() for a, b in zip(rest, whole[done + 1 :], strict=True))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_variable_frame_rate_gives_true_times_and_is_no_damage(tmp_path, suffix):
    ticks = np.cumsum(np.random.default_rng(0).choice([1, 1, 2, 20], 60))
    reader = VideoReader(film(tmp_path / f"a{suffix}", (ticks + 300).tolist()))
    np.testing.assert_allclose([f.time for f in reader], (ticks - ticks[0]) / 30, atol=0.002)
    assert reader.damaged == []


@pytest.mark.parametrize("suffix", PLAYABLE)
def test_a_damaged_stretch_is_reported_and_the_rest_is_read(tmp_path, suffix):
    path = film(tmp_path / f"a{suffix}")
    data = bytearray(path.read_bytes())
    tenth = len(data) // 10
    data[4 * tenth : 5 * tenth] = bytes(tenth)
    path.write_bytes(data)

    reader = VideoReader(path)
    frames = list(reader)
    numbers = [round(frame.time * 30) for frame in frames]
    garbled = np.not_equal([number_in(frame.image) for frame in frames], numbers).sum()
    assert garbled <= (suffix == ".mov")  # HEVC's decoder passes the frame where damage begins
    assert {*range(30), *range(120, COUNT)} <= set(numbers)
    assert len(numbers) < COUNT
    reported = {n for n in range(COUNT) for a, b in reader.damaged if a < (n + 0.5) / 30 < b}
    assert reported == set(range(COUNT)) - set(numbers)
    before, after = max(pairwise(frames), key=lambda pair: pair[1].time - pair[0].time)
    assert next(reader.frames(after=before.index)).index == after.index


@pytest.mark.parametrize("suffix", [".mkv", ".avi"])
def test_a_missing_end_is_reported(tmp_path, suffix):
    path = film(tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    reader = VideoReader(path)
    last = list(reader)[-1]
    assert reader.damaged == [pytest.approx((last.time, 5), abs=0.15)]


def test_an_mp4_that_lacks_only_its_last_moment_is_reported(tmp_path):
    path = tmp_path / "a.mp4"
    with write_video(path) as video:
        for number in range(30):
            video.write(picture(number), number / 30)
    with av.open(path) as container:
        cut = [packet.pos + packet.size // 2 for packet in container.demux() if packet.size][20]
    path.write_bytes(path.read_bytes()[:cut])
    reader = VideoReader(path)
    numbers = [number_in(frame.image) for frame in reader]
    assert numbers == list(range(len(numbers))) and 15 <= len(numbers) <= 20
    assert reader.damaged == [pytest.approx((len(numbers) / 30, 1))]


def test_decoding_threads_never_log_through_python(tmp_path):
    frames = iter(VideoReader(film(tmp_path / "a.mp4", range(30))))
    next(frames)
    av.logging.set_level(av.logging.ERROR)  # as torchvision 0.16 does; damage then deadlocks
    list(frames)
    assert av.logging.get_level() is None


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_named_by_the_video_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(KeyError), whole_file(Path("9:30.mp4")) as scratch:
        raise KeyError
    scratch.symlink_to("/dev/full")
    with pytest.raises(OSError, match=r"No space.*9:30\.mp4"), write_video("9:30.mp4") as video:
        video.write(picture(0), 0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_phone_video_is_turned_upright(tmp_path, turns, mirrored):
    def turn(stream):
        stream.set_display_rotation(90 * turns, hflip=mirrored)

    image = next(iter(VideoReader(film(tmp_path / "a.mp4", range(3), turn)))).image
    shown = np.rot90(picture(0), turns)[:, :: -1 if mirrored else 1]
    assert np.abs(image.astype(int) - shown).mean() < 10


def test_wide_pixels_are_made_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    path = film(tmp_path / "a.mp4", range(3), widen)
    assert next(iter(VideoReader(path))).image.shape == (96, 192, 3)


def test_what_is_no_video_is_refused(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("hello " * 500)
    write_image(tmp_path / "photo.jpg", picture(0))
    with wave.open(str(tmp_path / "sound.avi"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000))
    part = film(tmp_path / "part.ts", range(40))
    (tmp_path / "joined.ts").write_bytes(part.read_bytes() * 2)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile part.ts\n")
    (tmp_path / "list.m3u8").write_text(
        "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\npart.ts\n#EXT-X-ENDLIST\n"
    )
    causes = {"absent.mp4": "no such file", "empty.mp4": "empty", "joined.ts": "run backwards"}
    for name in *causes, "text.mp4", "photo.jpg", "sound.avi", "list.mp4", "list.m3u8":
        with pytest.raises(InputError, match=f"{name}: .*{causes.get(name, 'not a video')}"):
            VideoReader(tmp_path / name)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"fps": 0}, "--fps"),
        ({"start": -1}, "--start"),
        ({"start": 2, "end": 1}, "--start"),
        ({"start": 60}, "no frame from 60 s"),
    ],
)
def test_impossible_choices_are_refused(tmp_path, choice, cause):
    with pytest.raises(InputError, match=cause):
        VideoReader(film(tmp_path / "a.mp4", range(3)), **choice)


def test_written_video_keeps_times_and_colours_at_odd_sizes(tmp_path):
    times, colours = [7, 7.04, 8.5, 9], [(200, 30, 30), (30, 200, 30), (30, 30, 200), (9, 9, 9)]
    path = tmp_path / "out" / "leçon.mp4"
    with write_video(path) as video:
        for time, colour in zip(times, colours, strict=True):
            video.write(np.full((75, 101, 3), colour, np.uint8), time)
        assert not path.exists()
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == (
            "h264",
            "yuv420p",
            102,
            76,
        )
        assert container.duration == 2_500_000
    frames = list(VideoReader(path))
    np.testing.assert_allclose([frame.time for frame in frames], np.subtract(times, 7))
    np.testing.assert_allclose([frame.image[-1, -1] for frame in frames], colours, atol=4)


def test_an_interrupted_video_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), write_video(tmp_path / "a.mp4") as video:
        video.write(picture(0), 0)
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_a_title_that_is_not_utf8_is_no_obstacle(tmp_path):
    path = film(tmp_path / "a.mkv", range(3), lambda stream: stream.metadata.update(title="Sallee"))
    path.write_bytes(path.read_bytes().replace(b"Sallee", "Sallée".encode("latin-1")))
    assert [number_in(frame.image) for frame in VideoReader(path)] == [0, 1, 2]
