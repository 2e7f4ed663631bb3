# The paper's fine-tuning with ViT-L.
_base_ = "sidecar_vit-b_classpose-256x192.py"

model = _base_.vit_l
optim_wrapper = _base_.vit_l_decay
