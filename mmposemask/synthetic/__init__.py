"""Generated classrooms with exact labels."""

from mmposemask.synthetic.dataset import write_classrooms
from mmposemask.synthetic.scene import Scene, render_clip, render_frame

__all__ = ["Scene", "render_clip", "render_frame", "write_classrooms"]
