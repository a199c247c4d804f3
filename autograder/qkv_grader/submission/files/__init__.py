"""What is handed in, as bytes, text and a time."""
