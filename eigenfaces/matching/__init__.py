"""From weights to names: the gallery, its thresholds, and the results."""
