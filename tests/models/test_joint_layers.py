import torch

from mmposemask.models.bottom_up.head import HigherResolutionHead
from mmposemask.models.joint_layers import for_joints
from mmposemask.skeleton import COCO, Skeleton


def test_a_bottom_up_heads_maps_and_tags_follow_the_joints_names():
    order = list(range(16, -1, -1))
    wanted = Skeleton.from_names([*COCO.subset(order).names, "neck"])
    own, other = (
        torch.nn.ModuleDict({"head": HigherResolutionHead(8, len(joints), tag_size=3)}).eval()
        for joints in (COCO, wanted)
    )
    other.load_state_dict(for_joints(own.state_dict(), COCO, wanted))
    features = [torch.randn(2, 8, 6, 6)]
    for before, after in zip(own.head(features), other.head(features), strict=True):
        torch.testing.assert_close(after[:, :17], before[:, order])
        assert after[:, 17].abs().max() < 1e-5
