"""The cells' code: what can run, and which of it counts."""
