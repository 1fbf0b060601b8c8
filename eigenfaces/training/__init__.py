"""From framed faces to a fitted, calibrated model."""
