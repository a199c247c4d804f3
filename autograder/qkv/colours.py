"""The colours of queries, keys and values, in every diagram, widget and plot.

They are from Okabe and Ito's palette, which colour-blind readers can tell apart. Show the letter
beside the colour all the same.
"""

Q = "#D55E00"
K = "#0072B2"
V = "#009E73"

ON_LIGHT = {"Q": Q, "K": K, "V": V}
ON_DARK = {"Q": "#FF9A52", "K": "#56B4E9", "V": "#3FD0A6"}
