"""From a picture to faces of one size and place: finding, aligning and warping them."""
