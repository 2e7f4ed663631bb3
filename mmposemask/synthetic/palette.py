"""Colours, as (N, 3) BGR from 0 to 255."""

import numpy as np


def _bgr(codes: str) -> np.ndarray:
    return np.array([list(bytes.fromhex(code))[::-1] for code in codes.split()], float)


SKIN = _bgr("f8d9c0 f2c9a5 e8b88f dba578 c68d60 ad744c 94603e")
HAIR = _bgr("221c1c 2b2120 35261f 4a3020 62402a 8a4a28 b98f4e")
SHIRTS = _bgr(
    "d9534f e8845a f0bf4c 8fbc5a 3f9d76 3aa6b0 4a8fd4 3f5fa8 8569bf d879a6 "
    "f1efe8 aeb6bf 5c6878 9e3d4e a9d3ec b5dcc0"
)
TROUSERS = _bgr("34466b 46608c 33363f 5b5f69 8a7b5f 4b5a47")
SHOES = _bgr("eeeeea 2c2c30 6d4a33 b5443e")
BOOKS = _bgr("fbfaf4 fbfaf4 f5efdc dceaf5 f6e3e0")
DESKS = _bgr("dcb987 cfa571 e6d2ac d5d9d6 c2cfc2")
CHAIRS = _bgr("4f7ca8 5b8f7b b9714a 6b7280 c9a14a")
WALLS = _bgr("f1ead8 e6ede4 e2eaf0 f3e6d6 ecebe6")
WAINSCOTS = _bgr("9dbfa9 9db7cf d3b68e b9b2c9 8fb5b5")
FLOORS = _bgr("b9b4a8 a8b2b5 bba383 a5ae9e c4b9a5")
BOARDS = _bgr("35594a 33434a b88d5a")
STEEL, INK, PAPER, SKY = _bgr("737a84 231d22 fbfbf7 c4e3f7")
LIPS = _bgr("a8453f")[0]
