"""Which photos a folder or a list holds, and whom each one shows."""

from eigenfaces.io.collections.photos import Photo, find_images, find_photos, list_photos

__all__ = ["Photo", "find_images", "find_photos", "list_photos"]
