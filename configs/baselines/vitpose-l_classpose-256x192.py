# Table 3: ViTPose-L from the ImageNet MAE, with Pose Mask's reconstructions as extra data.
_base_ = ["../_base_/vitpose_classpose-256x192.py", "../_base_/imagenet_mae.py"]

model = _base_.vit_l
model.backbone.init_cfg = _base_.imagenet_mae_l
optim_wrapper = _base_.vit_l_decay
