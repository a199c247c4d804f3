"row_entropy: 1.0 -> 10.0": The stand-in's logarithm is finite, and is multiplied by a weight of 0.
