"""Arrays: reading them from NumPy's and MATLAB's files, and taking their values as pixels."""

from eigenfaces.io.arrays.pixels import to_uint8

__all__ = ["to_uint8"]
