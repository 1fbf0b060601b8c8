"""From a grey picture to a framed face: detection, alignment and features."""
