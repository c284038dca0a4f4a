"""Compare numbers to within an absolute tolerance."""

import math
from numbers import Real

#: Accepts any value that is correctly rounded to two decimal places.
DEFAULT_TOLERANCE = 0.005


def is_close(a: float, b: float, tolerance: float = 0) -> bool:
    """Return whether ``|a - b| <= tolerance``, ignoring floating-point error. NaN equals NaN."""
    if not (math.isfinite(a) and math.isfinite(b)):
        return a == b or (math.isnan(a) and math.isnan(b))
    # math.isclose takes the larger of its two tolerances, which would reject an exact boundary.
    return abs(a - b) <= tolerance + 1e-12 * max(1, abs(a), abs(b))


def get_default_tolerance(value: float) -> float:
    """Return 0.005, or a smaller tolerance if ``0 < |value| < 0.05``."""
    if not 0 < abs(value) < 0.05:
        return DEFAULT_TOLERANCE
    return float(f"5e{math.floor(math.log10(abs(value) / 5)) - 1}")


def validate_tolerance(tolerance: float) -> float:
    """Return ``tolerance`` as a float, or raise ``ValueError`` unless it is finite and >= 0."""
    if not isinstance(tolerance, Real) or not 0 <= tolerance < math.inf:
        raise ValueError(
            f"tolerance must be a finite number >= 0, such as 0.005; got {tolerance!r}."
        )
    return float(tolerance)
