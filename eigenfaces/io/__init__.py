"""Files in and out: images, collections of photos, models."""
