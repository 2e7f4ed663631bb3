"""The keypoint template (`template`), patch weights (`patches`) and the sampler (`sampler`)."""
