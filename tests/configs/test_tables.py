"""The rows of the paper's tables differ in what their labels say, and in nothing else."""

import json
from importlib.resources import files

import pytest
import torch
from mmengine import Config
from mmengine.registry import MODELS

from mmposemask.config_files import list_configs

SIZE = "_classpose-384x288"
START = "model.backbone.init_cfg.checkpoint"
DATASETS, PIPELINE = "train_dataloader.dataset.datasets", "train_dataloader.dataset.pipeline"
DECAY = "optim_wrapper.paramwise_cfg.layer_decay_rate"
CNN = "model.backbone.sidecar"
ONE_STEP = ("hflip", "vflip", "rotate", "crop", "jitter", "shuffle", "blur", "cutout")

# For each row, the row that it is compared with and the settings in which the two may differ.
ROWS = {
    **{
        f"vitpose-{size}_{row}": (f"vitpose-{size}_{other}", changed)
        for size in "bl"
        for row, other, changed in [
            ("randommask", "posemask", {START, DATASETS}),
            ("imagenet", "posemask", {START, DATASETS}),
            ("scratch", "imagenet", {"model.backbone.init_cfg", DECAY}),
        ]
    },
    **{
        f"sidecar_vit-l_r50-{count}stage": (
            "sidecar_vit-l",
            {f"{CNN}.num_stages", "model.head.sidecar_channels"},
        )
        for count in (1, 3, 4)
    },
    "vitpose-l": ("vitpose-l_posemask", {START}),
    "sidecar_vit-l_imagenet": ("sidecar_vit-l", {START}),
    "sidecar_vit-l": (
        "vitpose-l_posemask",
        {CNN, "model.backbone.type", "model.head.type", "model.head.sidecar_channels"},
    ),
    "sidecar_vit-l_aug-none": ("sidecar_vit-l_imagenet", {DATASETS, PIPELINE}),
    **{
        f"sidecar_vit-l_aug-{row}": ("sidecar_vit-l_aug-none", changed)
        for row, changed in [
            ("posemask", {START, DATASETS}),
            ("randommask", {START, DATASETS}),
            ("cyclegan", {DATASETS}),
            *((row, {PIPELINE}) for row in ONE_STEP),
        ]
    },
}


def settings(config):
    """What `Runner` reads, as plain data, without the scopes that inheritance notes."""
    sections = ("model", "optim_wrapper", "param_scheduler", "train_cfg", "custom_hooks")
    loaders = [f"{split}_dataloader" for split in ("train", "val", "test")]
    text = json.dumps({key: config.to_dict()[key] for key in (*sections, *loaders)})
    return json.loads(text, object_hook=lambda d: {k: d[k] for k in d if k != "_scope_"})


def differences(ours, theirs, path=()):
    if not (isinstance(ours, dict) and isinstance(theirs, dict)):
        return set() if ours == theirs else {".".join(path)}
    keys = ours.keys() | theirs.keys()
    return set().union(*(differences(ours.get(k), theirs.get(k), (*path, k)) for k in keys))


@pytest.mark.parametrize("row", ROWS)
def test_a_row_changes_only_what_it_tests(resolved, row):
    other, changed = ROWS[row]
    assert differences(*(settings(resolved(name + SIZE)) for name in (row, other))) == changed


@pytest.mark.parametrize(
    ("row", "folder"),
    [
        ("vitpose-b_posemask", "data/reconstructions/images/"),
        ("vitpose-b_randommask", "data/reconstructions_random/images/"),
        ("vitpose-l_randommask", "data/reconstructions_random/images/"),
        ("vitpose-l_imagenet", None),
        ("sidecar_vit-l_aug-none", None),
        ("sidecar_vit-l_aug-posemask", "data/reconstructions/images/"),
        ("sidecar_vit-l_aug-randommask", "data/reconstructions_random/images/"),
        ("sidecar_vit-l_aug-cyclegan", "data/class_pose/translated/"),
    ],
)
def test_a_row_trains_on_its_own_extra_images(resolved, row, folder):
    extra = resolved(row + SIZE).train_dataloader.dataset.datasets[2:]
    assert [each.data_root + each.data_prefix.img for each in extra] == [folder] * bool(folder)


DECONVOLUTIONS = {"model.head.deconv_out_channels", "model.head.deconv_kernel_sizes"}


@pytest.mark.parametrize(
    ("ours", "published", "changed"),
    [
        *(
            (f"{ours}_classpose-{size}", f"{published}-210e_coco-{size}", changed)
            for size in ("256x192", "384x288")
            for ours, published, changed in [
                ("simplebaseline_r152", "res152_8xb32", DECONVOLUTIONS),  # we spell defaults out
                ("hrnet-w48", "hrnet-w48_8xb32", set()),
                ("hrnet-w48_udp-psa", "hrnet-w48_udp-8xb32", {"model.backbone.type"}),
            ]
        ),
        ("hrnet-w48_dark" + SIZE, "hrnet-w48_dark-8xb32-210e_coco-384x288", set()),
        (
            "vitpose-l_classpose-256x192",
            "ViTPose-large_8xb64-210e_coco-256x192",
            {"model.backbone.type"},
        ),
    ],
)
def test_a_baseline_is_mmposes_own(resolved, ours, published, changed):
    folder = files("mmpose") / ".mim/configs/body_2d_keypoint/topdown_heatmap/coco"
    ours = settings(resolved(ours))
    theirs = settings(Config.fromfile(folder / f"td-hm_{published}.py"))
    if "hrnet" in published:  # a default, and a setting that is unused without deconvolutions
        changed = changed | {"model.backbone.in_channels", "model.head.deconv_kernel_sizes"}
    for section in ("model", "optim_wrapper", "param_scheduler", "train_cfg"):
        assert differences(ours[section], theirs[section], (section,)) <= changed
    for loader in ("train_dataloader", "test_dataloader"):
        # After the loader, a step of ours is a faster form of the stock step of that name.
        steps = [
            {**step, "type": step["type"].removeprefix("mmposemask.")}
            for step in ours[loader]["dataset"]["pipeline"][1:]
        ]
        assert steps == theirs[loader]["dataset"]["pipeline"][1:]


def publisher_of(source):
    """The network, with random weights, whose trained ones `source` holds, and their prefix."""
    if source.startswith("hf:"):
        timm = pytest.importorskip("timm")
        network = timm.create_model(source.removeprefix("hf:timm/"), zero_init_last=False)
        assert f"hf:{network.pretrained_cfg['hf_hub_id']}" == source
        return network, "", ("conv1", "bn1", "act1", "maxpool")
    # mmpose's own ResNeSt config starts from this file.
    assert json.loads((files("mmengine") / "hub/mmcls.json").read_text())["resnest50"] == source
    return MODELS.build(dict(type="mmpose.ResNeSt", depth=50)), "backbone.", ("stem", "maxpool")


@pytest.mark.parametrize(
    "name", [p.stem for p in list_configs() if p.parent.name == "sidecar" and "2stage" in p.stem]
)
def test_a_sidecar_takes_the_published_layout_and_computes_the_same(resolved, tmp_path, name):
    backbone = resolved(name).model.backbone
    network, prefix, stem = publisher_of(backbone.sidecar.init_cfg.checkpoint)
    # The later stages are there by name, without their bulk.
    tensors = {prefix + k: v for k, v in network.state_dict().items() if v.numel() < 200_000}
    torch.save(tensors, tmp_path / "cnn.pth")
    backbone.sidecar.init_cfg.checkpoint = str(tmp_path / "cnn.pth")
    backbone.arch = dict(embed_dims=8, num_layers=1, num_heads=1, feedforward_channels=8)
    ours = MODELS.build(dict(backbone, init_cfg=None))
    ours.init_weights()

    theirs = torch.nn.Sequential(*(getattr(network, part) for part in (*stem, "layer1", "layer2")))
    images = torch.randn(2, 3, 64, 48)
    torch.testing.assert_close(ours.sidecar(images)[-1], theirs(images), atol=1e-4, rtol=1e-3)
