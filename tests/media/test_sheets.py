import numpy as np

from mmposemask.media import contact_sheet


def test_tiles_are_whole_and_in_order_beside_their_titles():
    colours = np.array(
        [[[10 + 30 * row + column, 0, 200] for column in range(3)] for row in (0, 1)]
    )
    rows = [[np.full((40, 30, 3), colour, np.uint8) for colour in row] for row in colours]
    sheet = contact_sheet(rows, row_titles=["a", "b"], column_titles=["original", "masked", "new"])
    places = [np.argwhere((sheet == colour).all(axis=2)) for colour in colours.reshape(-1, 3)]
    assert [len(place) for place in places] == [40 * 30] * 6
    corners = [tuple(place[0]) for place in places]
    assert corners == sorted(corners)
    top, left = corners[0]
    assert sheet[:top].min() < 128
    assert sheet[:, :left].min() < 128
