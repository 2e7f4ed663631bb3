import multiprocessing
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from mmposemask.errors import InputError
from mmposemask.media import as_bgr, image_size, images, read_image, write_image


@pytest.fixture
def rgb():
    coarse = np.random.default_rng(0).integers(0, 256, (6, 4, 3), np.uint8)
    return cv2.resize(coarse, (96, 150), interpolation=cv2.INTER_CUBIC)


@pytest.fixture(params=["ordinary", "large"])
def either_decoder(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(images, "_LARGE_PIXELS", 0)


def distance(bgr, picture):
    return np.abs(bgr[..., ::-1].astype(int) - np.asarray(picture.convert("RGB"))).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp"])
def test_pixels_equal_stock_loading(tmp_path, rgb, suffix):
    import mmcv

    path = tmp_path / f"salle d'été [1] 教室{suffix}"
    Image.fromarray(rgb).save(path)
    np.testing.assert_array_equal(read_image(path), mmcv.imfrombytes(path.read_bytes()))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_other_modes_give_their_colour_version(tmp_path, rgb, mode, suffix, either_decoder):
    picture = Image.fromarray(rgb).convert(mode)
    if "A" in mode:
        picture.putalpha(100)
    picture.save(tmp_path / f"a{suffix}")
    assert distance(read_image(tmp_path / f"a{suffix}"), picture) == 0


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_cmyk(tmp_path, rgb, suffix, either_decoder):
    Image.fromarray(rgb).convert("CMYK").save(tmp_path / f"a{suffix}")
    assert distance(read_image(tmp_path / f"a{suffix}"), Image.fromarray(rgb)) < 4


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [[0], [0, 1, 2]])
def test_16_bit_files(tmp_path, rgb, suffix, channels, either_decoder):
    cv2.imwrite(str(tmp_path / f"a{suffix}"), rgb[..., channels].astype(np.uint16) * 257)
    assert (read_image(tmp_path / f"a{suffix}") == rgb[..., channels]).all()


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_exif_orientation(tmp_path, rgb, orientation, suffix, either_decoder):
    picture, path = Image.fromarray(rgb), tmp_path / f"a{suffix}"
    picture.getexif()[0x0112] = orientation
    picture.save(path, exif=picture.getexif())
    upright = ImageOps.exif_transpose(picture)
    assert image_size(path) == upright.size
    assert distance(read_image(path), upright) < 4


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp", ".tif", ".webp"])
@pytest.mark.parametrize("kept", [0.01, 0.7])
def test_truncated_files_are_refused(tmp_path, rgb, suffix, kept, either_decoder):
    path = tmp_path / f"a{suffix}"
    Image.fromarray(rgb).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=r": .*truncated"):
        read_image(path)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "is empty"), (b"<html>", "not a JPEG"), (None, "No such file")]
)
def test_other_files_are_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(InputError, match=f"a.jpg: .*{cause}"):
        read_image(tmp_path / "a.jpg")


def test_a_wrong_suffix_and_trailing_data_do_no_harm(tmp_path, rgb):
    Image.fromarray(rgb).save(tmp_path / "a.jpg")
    (tmp_path / "b.png").write_bytes((tmp_path / "a.jpg").read_bytes() + b"a motion photo's clip")
    np.testing.assert_array_equal(read_image(tmp_path / "b.png"), read_image(tmp_path / "a.jpg"))


def test_a_389_megapixel_photo_opens(tmp_path):
    import pyvips

    (pyvips.Image.black(26_000, 14_962) + 90).cast("uchar").jpegsave(str(tmp_path / "a.jpg"))
    image = read_image(tmp_path / "a.jpg")
    assert image.shape == (14_962, 26_000, 3)
    assert (image[::997, ::997] == 90).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".bmp", ".webp"])
@pytest.mark.parametrize("limit", [100, 10_000])  # Pillow refuses, or warns
def test_pillows_limit_stops_no_thread_and_is_left_as_it_was(
    tmp_path, rgb, monkeypatch, suffix, limit
):
    path = tmp_path / f"a{suffix}"
    Image.fromarray(rgb).save(path)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", limit)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(image_size, [path] * 100)) == {(96, 150)}
    assert limit == Image.MAX_IMAGE_PIXELS


def test_the_pixel_limit_is_checked_on_the_header(tmp_path, rgb):
    path = tmp_path / "a.png"
    Image.fromarray(rgb).save(path)
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 50_000, 40_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    with pytest.raises(InputError, match="50000 x 40000 is above the limit"):
        read_image(path)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_forked_workers_read_after_their_parent(tmp_path, rgb, suffix, either_decoder):
    path = tmp_path / f"a{suffix}"
    Image.fromarray(rgb).save(path)
    expected = read_image(path)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(read_image, [path]).get(20), expected)


def test_arrays(rgb):
    grey = rgb[..., 0]
    np.testing.assert_array_equal(as_bgr(grey), cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    np.testing.assert_array_equal(as_bgr(np.dstack([rgb, grey])), rgb)
    np.testing.assert_array_equal(as_bgr(rgb.astype(np.uint16) * 257), rgb)
    assert as_bgr(rgb[..., ::-1]).flags.c_contiguous
    with pytest.raises(InputError, match="float64"):
        as_bgr(rgb / 255)
    with pytest.raises(InputError, match=r"shape \(3, 150, 96\)"):
        as_bgr(rgb.transpose(2, 0, 1))


def test_writing(tmp_path, rgb):
    write_image(tmp_path / "new" / "été.PNG", rgb[..., ::-1])
    np.testing.assert_array_equal(Image.open(tmp_path / "new" / "été.PNG"), rgb)
    with pytest.raises(InputError, match="end the name"):
        write_image(tmp_path / "new" / "a.txt", rgb)
    with pytest.raises(InputError, match="too large"):
        write_image(tmp_path / "new" / "a.jpg", np.zeros((1, 70_000, 3), np.uint8))
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["été.PNG"]


def test_the_import_loads_no_decoder_library():
    code = "import sys, mmposemask.media; sys.exit(bool({'av', 'pyvips'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
