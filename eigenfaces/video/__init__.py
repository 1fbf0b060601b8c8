"""Who appears in a video file or before a camera, and when."""

from eigenfaces.video.results import Appearance, Sighting, Viewing
from eigenfaces.video.watching import watch

__all__ = ["Appearance", "Sighting", "Viewing", "watch"]
