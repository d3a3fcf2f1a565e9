"""The line round a figure."""

import numpy as np

INK = np.array([0.075, 0.055, 0.06], dtype=np.float32)
INK_PX_AT_720 = 1.9
INK_LIFT_PX = 14  # ink is drawn this much nearer than it is, so that the floor does not cut a paw's outline


def ink_width_px(height: int) -> float:
    return max(1.0, INK_PX_AT_720 * height / 720)
