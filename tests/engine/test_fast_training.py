import copy

import pytest
import torch
from mmpretrain.models.backbones.vision_transformer import TransformerEncoderLayer

from mmposemask.engine import fast_training
from mmposemask.engine.fast_training import speed_up
from mmposemask.models import hardware
from mmposemask.models.fast_blocks import skip_dropped_paths, unfuse_attention


def gradients(block, tokens):
    block.zero_grad()
    output = block(tokens)
    output.square().sum().backward()
    return output, [parameter.grad.clone() for parameter in block.parameters()]


@pytest.mark.parametrize("kept", [[1, 0, 1, 1], [0, 0, 0, 0], [1, 1, 1, 1]])
def test_skipping_gives_the_outputs_and_gradients_of_stock_drop_path(monkeypatch, kept):
    stock = TransformerEncoderLayer(16, 2, 32, drop_path_rate=0.25, layer_scale_init_value=0.5)
    ours, tokens = copy.deepcopy(stock), torch.randn(4, 5, 16)
    skip_dropped_paths(ours)
    unfuse_attention(ours)
    draws = torch.tensor(kept) * 0.2 + 0.1  # on either side of the rate
    monkeypatch.setattr(torch, "rand", lambda shape, **_: draws.reshape(shape))
    torch.testing.assert_close(gradients(ours, tokens), gradients(stock, tokens), atol=1e-4, rtol=0)
    torch.testing.assert_close(ours.eval()(tokens), stock.eval()(tokens))


def test_dropped_samples_are_not_computed():
    block, seen = TransformerEncoderLayer(16, 2, 32, drop_path_rate=0.3), []
    skip_dropped_paths(block)
    block.attn.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0])))
    torch.manual_seed(0)
    block(torch.randn(2000, 2, 16))
    assert seen == [pytest.approx(1400, abs=80)]


@pytest.fixture
def model(shipped, build, monkeypatch):
    for module in (hardware, fast_training):
        monkeypatch.setattr(module, "has_fast_bf16", lambda _: True)
    return build(shipped("sidecar_tiny", {"model.backbone.init_cfg": None}))


@pytest.mark.parametrize("bf16", [True, False])
def test_only_training_is_in_bfloat16_and_the_last_layer_never(model, bf16):
    images, names, kinds = torch.randn(2, 3, 64, 48), list(model.state_dict()), []
    before = model(images, None)
    speed_up(model, torch.optim.AdamW(model.parameters()), bf16=bf16)
    torch.testing.assert_close(model(images, None), before)
    assert list(model.state_dict()) == names

    backbone, head = model.backbone, model.head
    for layer in (backbone.layers[0].attn.qkv, backbone.sidecar.conv1, head.deconv_layers[0]):
        layer.register_forward_hook(lambda _, __, output: kinds.append(output.dtype))
    assert model.train()(images, None).dtype == torch.float32
    assert kinds == [torch.bfloat16 if bf16 else torch.float32] * 3


@pytest.mark.skipif(torch.__version__ < "2.4", reason="no fused Adam on a CPU")
def test_the_fused_optimiser_takes_the_same_steps_and_resumes(model):
    plain = copy.deepcopy(model)
    optimisers = [torch.optim.AdamW(each.parameters(), lr=0.01) for each in (model, plain)]
    speed_up(model, optimisers[0])
    for _ in range(2):
        for ours, stock in zip(model.parameters(), plain.parameters(), strict=True):
            ours.grad = torch.randn_like(ours)
            stock.grad = ours.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
        saved = optimisers[0].state_dict()
        optimisers[0] = torch.optim.AdamW(model.parameters())
        optimisers[0].load_state_dict(saved)
    assert optimisers[0].param_groups[0]["fused"]
    torch.testing.assert_close(model.state_dict(), plain.state_dict())


@pytest.mark.parametrize(("channels", "is_channels_last"), [(8, False), (16, True)])
def test_a_narrow_strided_projection_keeps_the_layout_that_does_not_crash(
    model, channels, is_channels_last
):
    model.backbone = torch.nn.Conv2d(channels, 2 * channels, 1, stride=2)
    speed_up(model, torch.optim.AdamW(model.parameters()))
    output = model.backbone(torch.randn(2, channels, 72, 120, requires_grad=True))
    output.sum().backward()
    assert output.is_contiguous(memory_format=torch.channels_last) == is_channels_last
