import pytest
import torch
import torchvision
from mmpose.structures import PoseDataSample

from mmposemask.errors import InputError
from mmposemask.masking.sampler import sample_mask
from mmposemask.models import load_mae
from mmposemask.weights import read_checkpoint


@pytest.fixture
def config(shipped):
    return shipped("sidecar_tiny", {"model.backbone.init_cfg": None})


@pytest.mark.parametrize(("stages", "channels"), [(1, 32), (2, 64), (3, 128), (4, 256)])
def test_the_cnn_adds_nothing_until_it_learns(config, build, stages, channels):
    config.model.backbone.sidecar.num_stages = stages
    config.model.head.sidecar_channels = channels
    model, images = build(config), torch.randn(2, 3, 64, 48)
    local, tokens = model.backbone(images)
    before = model.head((local, tokens))
    assert before.shape == (2, 17, 32, 24)
    assert torch.equal(before, model.head((local + 1, tokens)))

    before.square().sum().backward()
    torch.optim.SGD(model.head.sidecar_projection.parameters(), lr=1).step()
    assert not torch.equal(model.head((local, tokens)), model.head((local + 1, tokens)))


def test_the_wrong_width_names_the_right_one(config, build):
    config.model.backbone.sidecar.num_stages = 3
    with pytest.raises(InputError, match="sidecar_channels=128"):
        build(config)(torch.zeros(1, 3, 64, 48), None)


def test_every_encoder_tensor_of_an_mae_arrives(config, build, tiny_mae):
    config.model.backbone.init_cfg = dict(type="Pretrained", checkpoint=tiny_mae)
    loaded = build(config).backbone.state_dict()
    encoder = dict(read_checkpoint(tiny_mae).backbone().tensors)
    table = encoder.pop("pos_embed")[0, 1:].T.reshape(1, 96, 8, 8)
    table = torch.nn.functional.interpolate(table, (8, 6), mode="bicubic")
    del encoder["cls_token"]
    encoder["pos_embed"] = table.flatten(2).mT
    torch.testing.assert_close({k: v for k, v in loaded.items() if "sidecar" not in k}, encoder)


def test_the_cnn_starts_from_the_first_stages_of_a_whole_resnet(config, build, tmp_path):
    resnet = torchvision.models.resnet18().eval()
    torch.save(resnet.state_dict(), tmp_path / "resnet.pth")
    start = dict(type="Pretrained", checkpoint=str(tmp_path / "resnet.pth"))
    config.model.backbone.sidecar = dict(type="mmpretrain.ResNet", depth=18, init_cfg=start)
    images = torch.randn(1, 3, 64, 48)
    expected = torch.nn.Sequential(*list(resnet.children())[:6])(images)
    torch.testing.assert_close(build(config).backbone(images)[0], expected, atol=1e-4, rtol=0)


def test_online_reconstruction_doubles_training_batches_and_stores_no_mae(config, build, tiny_mae):
    plain = build(config)
    config.model.data_preprocessor.update(
        type="mmposemask.ReconstructingPreprocessor", mae=tiny_mae
    )
    online = build(config)
    images, mask = torch.randint(256, (2, 3, 64, 48)).byte(), sample_mask(torch.ones(2, 48), 0.75)
    samples = [PoseDataSample(metainfo=dict(id=i, mask=mask[i].numpy())) for i in range(2)]

    batch = online.data_preprocessor(dict(inputs=list(images), data_samples=samples), True)
    both = torch.cat([images, load_mae(tiny_mae).restore(images, mask)])
    expected = plain.data_preprocessor(dict(inputs=list(both), data_samples=samples * 2))
    assert torch.equal(batch["inputs"], expected["inputs"])
    assert [sample.id for sample in batch["data_samples"]] == [0, 1, 0, 1]
    assert online.state_dict().keys() == plain.state_dict().keys()
    assert (
        len(online.data_preprocessor(dict(inputs=list(images), data_samples=samples))["inputs"])
        == 2
    )
