"""What a notebook calls: the visible checks, and the public examples that they run."""
