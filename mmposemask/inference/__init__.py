"""From frames to boxes, poses and tracks."""
