"""Train with the stock script of the config's `default_scope`, which takes every argument."""

from mmposemask.stock_scripts import hand_over

if __name__ == "__main__":
    hand_over("train")
