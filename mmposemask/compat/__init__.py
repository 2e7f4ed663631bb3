"""Repairs that let stock OpenMMLab run on today's Python stack.

Importing `mmposemask` installs them. Each runs when the module that it mends is imported, and acts
only where its fault is present.
"""

from mmposemask.compat.repairs import active_repairs, install_repairs
from mmposemask.compat.stack import STACK, require_stack

__all__ = ["STACK", "active_repairs", "install_repairs", "require_stack"]
