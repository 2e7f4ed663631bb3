"""Human pose in crowded, occluded, fixed-camera scenes: a plugin for OpenMMLab."""

from mmposemask.compat import install_repairs
from mmposemask.version import __version__

__all__ = ["__version__"]

install_repairs()
