"""From what an answer did to the name of its mistake, and the words for it."""
