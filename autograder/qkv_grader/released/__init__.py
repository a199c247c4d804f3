"""What keeps courses and programs of version 0.1.0 working."""
