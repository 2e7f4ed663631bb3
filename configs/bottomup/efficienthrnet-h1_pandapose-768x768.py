# H1 with a larger input, for people who are far away.
_base_ = "efficienthrnet-h0_pandapose-768x768.py"

load_from = "work_dirs/efficienthrnet-h1_coco-544x544/epoch_300.pth"
model = dict(
    backbone=dict(widths=(40, 80, 160, 319), efficientnet=dict(depth=1.1)),
    head=dict(in_channels=40),
)
optim_wrapper = dict(optimizer=dict(lr=1e-6))
