"""Numba's `njit`. Import it from here, never from Numba.

As it loads, Numba hooks into `coverage` if it finds one, and fails on the 7.4.4 that Ubuntu 24.04 installs.
"""

import sys

_coverage = sys.modules.pop("coverage", None)
sys.modules["coverage"] = None  # type: ignore[assignment]  # makes importing it an ImportError
try:
    from numba import njit
finally:
    del sys.modules["coverage"]
    if _coverage:
        sys.modules["coverage"] = _coverage

__all__ = ["njit"]
