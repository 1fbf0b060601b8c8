"""The one rule for the scale of pixels, whether they come from memory or from a file."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenfaces.errors import ImageError

_SENSOR_DEPTHS = (8, 10, 12, 14, 16)  # scanners and cameras put these into 16 bits, and seldom say
_MOST_CLIPPED = 0.05  # of all the light: enough for a reconstruction, while centred faces lose all
_DARKEST = 12  # mean grey level; faces of unit length, read as 0..1, lie below it
_ROUND_OFF = 0.01  # grey levels; a dark photo divided by 255 has whole ones, and such faces do not


def to_uint8(array: ArrayLike) -> NDArray[np.uint8]:
    """Bring pixel values to 0..255. The caller's array is never changed.

    Parameters
    ----------
    array : array of any shape
        uint16 is as deep as its brightest pixel needs. Other numbers are 0..1 if all are under 2,
        and otherwise 0..255. A little overshoot, as from a reconstruction, is clipped. Faces of
        unit length, which would be nearly black, take their brightest pixel as white.

    Returns
    -------
    uint8 array of the same shape. A uint8 array comes back as it is, without a copy.

    Raises
    ------
    ImageError
        For any other type or range, NaN or infinity, giving the dtype and shape received.
    """
    try:
        pixels = np.asarray(array)
    except (TypeError, ValueError) as error:
        raise ImageError(
            f"this {type(array).__name__} is not a rectangular array; pass a NumPy array of pixels"
        ) from error
    return _rescale(pixels, received=pixels)


def to_grey_or_rgb(pixels: np.ndarray) -> NDArray[np.uint8]:
    """As `to_uint8`, for one image: grey, grey and alpha, RGB or RGBA. Alpha is left out."""
    if pixels.ndim == 2:
        return _rescale(pixels, received=pixels)
    if pixels.ndim == 3 and 1 <= pixels.shape[2] <= 4:
        colour = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
        return _rescale(colour, received=pixels)
    raise _refusal(
        pixels, "is not one image; pass (height, width), or (height, width, 3 or 4) for RGB or RGBA"
    )


def _rescale(pixels: np.ndarray, *, received: np.ndarray) -> NDArray[np.uint8]:
    if pixels.size == 0:
        raise _refusal(received, "is empty; pass an array with pixels in it")
    if pixels.dtype == np.uint8:
        return pixels
    if pixels.dtype.kind not in "buif":
        raise _refusal(received, "does not hold real numbers; pass uint8, uint16 or floats")
    low, high = float(pixels.min()), float(pixels.max())
    if not np.isfinite([low, high]).all():
        raise _refusal(received, "holds NaN or infinity; replace them, as numpy.nan_to_num does")
    if pixels.dtype.name == "uint16":
        depth = next(bits for bits in _SENSOR_DEPTHS if high < 2**bits)
        return (pixels >> (depth - 8)).astype(np.uint8)

    white = 1.0 if high < 2 else 255.0
    if -min(white, high) <= low and high < 2 * white:
        grey, moved = _rounded(pixels, white)
        if white == 1 and grey.mean() < _DARKEST and moved > _ROUND_OFF:
            grey, moved = _rounded(pixels, high)
        if moved <= 0.5 + _MOST_CLIPPED * grey.mean():
            return grey
    raise _refusal(
        received,
        f"has values from {low:g} to {high:g}, so its black and white are unknown; scale all your "
        "faces alike to 0..255 or 0..1, as 255 * (x - black) / (white - black) does",
    )


def _rounded(pixels: np.ndarray, white: float) -> tuple[NDArray[np.uint8], float]:
    """The nearest grey levels, and how far rounding and clipping moved a pixel on average."""
    levels = np.multiply(pixels, 255 / white, dtype=np.float32)
    grey = np.empty_like(levels, np.uint8)
    np.clip(np.rint(levels), 0, 255, out=grey, casting="unsafe")
    levels -= grey
    return grey, float(np.abs(levels, out=levels).mean())


def _refusal(array: np.ndarray, problem: str) -> ImageError:
    return ImageError(f"an array of dtype {array.dtype} and shape {array.shape} {problem}")
