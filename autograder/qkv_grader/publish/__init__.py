"""What is made from source/: release notebooks, frozen examples and the kit."""
