"""What the browser's Python has on its path, beside NumPy and the lesson's kit."""
