"""What enrolled students receive: the release, with its points and dates."""
