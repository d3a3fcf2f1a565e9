"""The ground that a prop stands on, and the heights between which it is solid."""

from math import copysign, hypot
from typing import NamedTuple

from rigproof.maths.easing import beside, relative
from rigproof.perform.score.fields import Spot


class Footprint(NamedTuple):
    x: float  # of its middle, as is z
    z: float
    yaw: float
    half_width: float
    half_depth: float
    bottom: float
    top: float
    is_round: bool = False  # a circle, whose radius is `half_width`

    def gap(self, x: float, z: float) -> float:
        """Metres from its outline to a spot. It is negative inside."""
        return self._nearest(x, z)[0]

    def covers(self, x: float, z: float, margin: float = 0.0) -> bool:
        """Is a spot within `margin` of it? Below 0, the spot must be that far inside."""
        return self.gap(x, z) <= margin

    def push_out(self, x: float, z: float, radius: float) -> Spot:
        """The offset that takes a circle clear of it."""
        if hypot(x - self.x, z - self.z) >= radius + self.half_width + self.half_depth:
            return 0.0, 0.0
        gap, left, ahead = self._nearest(x, z)
        return beside(0.0, 0.0, self.yaw, left * (radius - gap), ahead * (radius - gap)) if gap < radius else (0.0, 0.0)

    def _nearest(self, x: float, z: float) -> tuple[float, float, float]:
        """Metres from its outline, below 0 inside; and the way out, to its own left and ahead."""
        left, ahead = relative(x - self.x, z - self.z, self.yaw)
        if self.is_round:
            away = hypot(left, ahead)
            return (away - self.half_width, left / away, ahead / away) if away else (-self.half_width, 0.0, 1.0)
        aside, beyond = abs(left) - self.half_width, abs(ahead) - self.half_depth
        if aside > 0.0 and beyond > 0.0:
            gap = hypot(aside, beyond)
            return gap, copysign(aside / gap, left), copysign(beyond / gap, ahead)
        return (aside, copysign(1.0, left), 0.0) if aside > beyond else (beyond, 0.0, copysign(1.0, ahead))
