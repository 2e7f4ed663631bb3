import numpy as np
import pytest
import torch
from huggingface_hub import try_to_load_from_cache
from mmpretrain.structures import DataSample

from mmposemask.errors import InputError
from mmposemask.masking.sampler import sample_mask
from mmposemask.models import load_mae
from mmposemask.models.mae import patchify, unpatchify


@pytest.fixture
def transformers():
    return pytest.importorskip("transformers")


def with_masks(mask):
    return [DataSample().set_mask(row) for row in mask]


def assert_equals_transformers(theirs, source, size):
    ours = load_mae(source)
    images = torch.randn(2, 3, size, size)
    with torch.no_grad():
        expected = theirs.eval()(images, noise=torch.rand(2, (size // 16) ** 2))
    logits = ours.predict_patches(images, expected.mask)
    torch.testing.assert_close(logits, expected.logits, atol=2e-4, rtol=0)
    loss = ours.loss(images, with_masks(expected.mask))["loss"]
    torch.testing.assert_close(loss, expected.loss)


@pytest.mark.parametrize("norm_pix", [False, True])
def test_a_hub_mae_gives_transformers_output_for_the_same_mask(transformers, tmp_path, norm_pix):
    sizes = dict(hidden_size=32, num_hidden_layers=2, num_attention_heads=4, intermediate_size=48)
    decoder = {f"decoder_{name}": value // 2 for name, value in sizes.items()}
    config = transformers.ViTMAEConfig(image_size=64, norm_pix_loss=norm_pix, **sizes, **decoder)
    theirs = transformers.ViTMAEForPreTraining(config)
    for parameter in theirs.parameters():
        parameter.data.normal_(0, 0.2)
    theirs.save_pretrained(tmp_path)
    assert_equals_transformers(theirs, tmp_path, 64)


def test_the_published_mae_gives_transformers_output_for_the_same_mask(transformers):
    name = "facebook/vit-mae-base"
    if not isinstance(try_to_load_from_cache(name, "model.safetensors"), str):
        pytest.skip(f"needs {name} in the hub's cache")
    theirs = transformers.ViTMAEForPreTraining.from_pretrained(name, local_files_only=True)
    assert_equals_transformers(theirs, f"hf:{name}", 224)


def test_loss_and_position_tables_equal_stock_maes(shipped, build):
    config = shipped("posemask-mae_tiny")
    ours = build(config)
    config.model.type, config.model.neck.num_patches = "MAE", 64
    stock = build(config)
    torch.testing.assert_close(ours.backbone.pos_embed, stock.backbone.pos_embed)
    torch.testing.assert_close(ours.neck.decoder_pos_embed, stock.neck.decoder_pos_embed)

    stock.load_state_dict(ours.state_dict())
    images = torch.randn(3, 3, 64, 64)
    latent, mask, order = stock.backbone(images)
    expected = stock.head.loss(stock.neck(latent, order), images, mask)
    torch.testing.assert_close(ours.loss(images, with_masks(mask))["loss"], expected)


def test_patchify_and_back_is_exact_at_256_by_192():
    images = torch.randn(2, 3, 256, 192)
    patches = patchify(images, 16)
    assert torch.equal(patches[1, 13].view(16, 16, 3), images[1, :, 16:32, 16:32].permute(1, 2, 0))
    assert torch.equal(unpatchify(patches, 16, 256), images)


@pytest.mark.parametrize("seed", range(10))
def test_patchify_and_back_is_exact_at_any_size(seed):
    batch, channels, rows, columns, size = np.random.default_rng(seed).integers(1, 9, 5).tolist()
    images = torch.randn(batch, channels, rows * size, columns * size)
    patches = patchify(images, size)
    unfolded = torch.nn.functional.unfold(images, size, stride=size).unflatten(1, (channels, -1))
    assert torch.equal(patches, unfolded.permute(0, 3, 2, 1).flatten(2))
    assert torch.equal(unpatchify(patches, size, rows * size), images)


def test_an_mae_built_for_256_by_192_trains_with_tables_in_row_order(shipped, build):
    mae = build(shipped("posemask-mae_tiny", {"model.backbone.img_size": (256, 192)}))
    table = mae.backbone.pos_embed[0, 1:].view(32, 24, 2, -1)
    assert torch.equal(table[:, 0, 0], table[:, 5, 0])  # the first half encodes the row
    assert torch.equal(table[0, :, 1], table[5, :, 1])
    samples = with_masks(sample_mask(torch.ones(2, 32 * 24), 0.75))
    mae.loss(torch.randn(2, 3, 256, 192), samples)["loss"].backward()
    assert all(p.grad is not None for p in mae.parameters() if p.requires_grad)


def test_the_encoder_never_sees_masked_pixels(tiny_mae):
    mae, mask = load_mae(tiny_mae), sample_mask(torch.ones(2, 48), 0.75)
    images = torch.randn(2, 3, 64, 48)
    changed = unpatchify(patchify(images, 8) + 5 * mask[..., None], 8, 64)
    assert torch.equal(mae.predict_patches(images, mask), mae.predict_patches(changed, mask))


@pytest.mark.parametrize("norm_pix", [False, True])
def test_a_perfect_decoder_restores_the_right_colours(shipped, build, monkeypatch, norm_pix):
    mae = build(shipped("posemask-mae_tiny", {"model.head.norm_pix": norm_pix}))
    monkeypatch.setattr(mae, "predict_patches", lambda x, _: mae.head.construct_target(x))
    images = (torch.rand(2, 3, 64, 64) * torch.tensor([255, 90, 30]).view(3, 1, 1)).byte()
    assert torch.equal(mae.restore(images, sample_mask(torch.ones(2, 64), 0.75)), images)


def test_restoring_changes_the_masked_patches_alone(tiny_mae):
    images, mask = torch.randint(256, (2, 3, 64, 48)).byte(), sample_mask(torch.ones(2, 48), 0.5)
    restored = load_mae(tiny_mae).restore(images, mask)
    assert torch.equal(patchify(restored != images, 8).any(-1), mask)


def test_initialising_keeps_every_loaded_tensor(shipped, build, save, tmp_path):
    config = shipped("posemask-mae_tiny")
    source = build(config)
    for parameter in source.parameters():
        parameter.data.normal_()
    start = dict(type="Pretrained", checkpoint=save(source, config, tmp_path / "mae.pth"))
    config.model.init_cfg = [start, *config.model.init_cfg]
    torch.testing.assert_close(build(config).state_dict(), source.state_dict())


def test_continuing_with_the_other_pixel_loss_is_refused(shipped, build, tiny_mae):
    config = shipped("posemask-mae_tiny", {"model.head.norm_pix": True})
    config.model.init_cfg = dict(type="Pretrained", checkpoint=tiny_mae)
    with pytest.raises(InputError, match="norm_pix False, but the config says True"):
        build(config)


def test_a_pipeline_without_pose_mask_is_refused(tiny_mae):
    with pytest.raises(InputError, match=r"put mmposemask\.PoseMask in the pipeline"):
        load_mae(tiny_mae).loss(torch.zeros(1, 3, 64, 64), [DataSample()])
