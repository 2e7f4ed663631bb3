"""The stages of the recipe, and the demo that runs them all."""
