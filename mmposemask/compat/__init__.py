"""Repairs that let stock OpenMMLab run on today's Python stack.

Importing `mmposemask` installs them. Each runs when the module that it mends is imported, and acts
only where its fault is present.
"""

from mmposemask.compat.repairs import active_repairs, install_repairs

__all__ = ["active_repairs", "install_repairs"]
