# The paper's pre-training with ViT-L.
_base_ = "posemask-mae_vit-b_coco.py"

model = dict(backbone=dict(arch="l"), neck=dict(embed_dim=1024))
