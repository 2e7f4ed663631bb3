import json

import numpy as np
import pytest
import torch
from huggingface_hub import try_to_load_from_cache
from safetensors.torch import load_file, save_file
from torchvision.ops import box_iou

from mmposemask.compat import stack
from mmposemask.errors import InputError
from mmposemask.inference.detection import load_detector
from mmposemask.media.images import read_image

transformers = pytest.importorskip("transformers")
pytestmark = pytest.mark.usefixtures("offline")

CPU = torch.device("cpu")
DETR = "facebook/detr-resnet-50"
IMAGE = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
needs_detr = pytest.mark.skipif(
    not isinstance(try_to_load_from_cache(DETR, "model.safetensors"), str),
    reason=f"needs {DETR} in the hub's cache",
)


def tiny(folder, kind="Detr", classes=("desk", "Person"), queries=20):
    torch.manual_seed(0)
    backbone = transformers.ResNetConfig(
        embedding_size=8, hidden_sizes=[8] * 4, depths=[1] * 4, out_features=["stage4"]
    )
    config = getattr(transformers, f"{kind}Config")(
        backbone_config=backbone,
        backbone=None,
        use_timm_backbone=False,
        use_pretrained_backbone=False,
        id2label=dict(enumerate(classes)),
        num_queries=queries,
        d_model=32,
        init_std=0.3,
        **{f"{part}_layers": 1 for part in ("encoder", "decoder")},
        **{f"{part}_ffn_dim": 16 for part in ("encoder", "decoder")},
    )
    model = transformers.AutoModelForObjectDetection.from_config(config).eval()
    size = {"shortest_edge": 64, "longest_edge": 128}
    processor = getattr(transformers, f"{kind}ImageProcessor")(size=size)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return model, processor


def test_one_pass_gives_the_people_that_transformers_gives(tmp_path):
    model, processor = tiny(tmp_path, "ConditionalDetr")
    with torch.no_grad():
        outputs = model(**processor(IMAGE[..., ::-1].copy(), return_tensors="pt"))
    [stock] = processor.post_process_object_detection(outputs, 0.001, [(64, 96)], top_k=20)
    detector = load_detector(f"hf:{tmp_path}", device=CPU, precision="fp32", min_score=0.001)
    people = stock["boxes"][stock["labels"] == 1]
    assert len(people)
    np.testing.assert_allclose(detector.network(IMAGE).boxes, people, atol=0.01)
    assert detector.network.input_size == (128, 64)


def test_one_class_is_people_and_is_not_capped_at_100(tmp_path):
    tiny(tmp_path, "ConditionalDetr", ["pupil"], queries=150)
    network = load_detector(f"hf:{tmp_path}", device=CPU, min_score=1e-9).network
    assert len(network(IMAGE).boxes) == 150


def test_a_model_without_people(tmp_path):
    tiny(tmp_path, classes=["cat", "dog"])
    with pytest.raises(InputError, match=r"cat, dog.*person"):
        load_detector(f"hf:{tmp_path}", device=CPU)


def test_missing_tensors_are_refused(tmp_path):
    tiny(tmp_path)
    tensors = load_file(tmp_path / "model.safetensors")
    kept = {name: value.clone() for name, value in tensors.items() if "bbox_pred" not in name}
    save_file(kept, tmp_path / "model.safetensors")
    with pytest.raises(InputError, match=r"lacks 6 .*bbox_predictor"):
        load_detector(f"hf:{tmp_path}", device=CPU)


def test_pickled_weights_are_refused(tmp_path):
    model, _ = tiny(tmp_path)
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(InputError, match="safetensors"):
        load_detector(f"hf:{tmp_path}", device=CPU)


@pytest.mark.parametrize("config", ["", "[]", '{"model_type": "detr", "d_model": "wide"}'])
def test_a_damaged_config_is_one_line(tmp_path, config):
    (tmp_path / "config.json").write_text(config)
    with pytest.raises(InputError, match="not an object detector"):
        load_detector(f"hf:{tmp_path}", device=CPU)


def test_code_beside_the_weights_is_not_run(tmp_path):
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text('{"auto_map": {"AutoConfig": "own.Config"}}')
    with pytest.raises(InputError, match="custom code"):
        load_detector(f"hf:{tmp_path}", device=CPU)
    assert not (tmp_path / "ran").exists()


@pytest.mark.skipif(transformers.__version__.startswith("4."), reason="only 5 asks the hub")
def test_a_timm_backbone_with_options_needs_no_network(tmp_path):
    config = transformers.ConditionalDetrConfig(encoder_layers=1, decoder_layers=1, num_labels=1)
    config.backbone_config.backbone = "test_resnet"
    transformers.AutoModelForObjectDetection.from_config(config).save_pretrained(tmp_path)
    transformers.ConditionalDetrImageProcessor().save_pretrained(tmp_path)
    saved = json.loads((tmp_path / "config.json").read_text())
    # As transformers 4 wrote it.
    saved.update(backbone_config=None, backbone="test_resnet", use_timm_backbone=True)
    saved.update(backbone_kwargs={"out_indices": [1, 2, 3, 4]}, use_pretrained_backbone=True)
    (tmp_path / "config.json").write_text(json.dumps(saved))
    assert load_detector(f"hf:{tmp_path}", device=CPU).network.input_size == (1333, 800)


def test_without_transformers(monkeypatch):
    monkeypatch.setattr(stack, "find_spec", lambda name: name != "transformers")
    with pytest.raises(InputError, match="pip install transformers"):
        load_detector(f"hf:{DETR}", device=CPU)


@needs_detr
def test_bfloat16_leaves_real_boxes_in_place(real_data):
    image = read_image(real_data / "scenes" / "choir_3000x1851.jpg")[::4, ::4]
    exact, fast = (
        torch.from_numpy(load_detector(f"hf:{DETR}", device=CPU, precision=precision)(image)[0])
        for precision in ("fp32", "bf16")
    )
    assert not torch.equal(exact, fast)
    assert box_iou(exact[:8], fast).max(dim=1).values.min() > 0.98


@needs_detr
def test_a_lecture_hall(real_data):
    image = read_image(real_data / "scenes" / "lecture_hall_3840x2160.jpg")
    boxes, _ = load_detector(f"hf:{DETR}", device=CPU)(image)
    overlaps = box_iou(torch.from_numpy(boxes), torch.from_numpy(boxes)).triu(1)
    assert 68 <= (overlaps.max(dim=0).values < 0.5).sum() <= len(boxes) <= 100
