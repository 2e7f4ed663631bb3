"""ADG-Pose: label large images, plan crops to order, render them and verify the result."""
