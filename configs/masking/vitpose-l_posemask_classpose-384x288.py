# Tables 1 and 3: ViT-L from the Pose Mask MAE, with that MAE's reconstructions.
_base_ = "../_base_/vitpose_classpose-384x288.py"

model = _base_.vit_l
optim_wrapper = _base_.vit_l_decay
