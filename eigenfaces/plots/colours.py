"""The colours that figures and boxes share. They stay distinct to colour-blind eyes."""

INK = "#1f2933"
MUTED = "#616e7c"
FAINT = "#b8c1cb"
GRID = "#e6e9ed"
BLUE = "#0072b2"  # the main series, and a face that gets a name
ORANGE = "#c75200"  # a threshold or a cut, and a face that gets none
PURPLE = "#8e2a8b"  # a face that is only probably someone's
SERIES = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3c99", INK)
MORE_SERIES = ("#999933", "#882255", "#44aa99", "#8c510a")  # told apart with the markers' help
