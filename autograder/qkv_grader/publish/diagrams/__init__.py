"""From a lesson's `_diagrams.py` to the pictures in its notebook."""
