"""What keeps programs and courses that were made with version 0.1.0 working."""
