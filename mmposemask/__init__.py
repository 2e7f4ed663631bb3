"""Human pose in crowded, occluded, fixed-camera scenes: a plugin for OpenMMLab."""

from mmposemask.version import __version__

__all__ = ["__version__"]
