"""`qkv site`: the course as a static website."""
