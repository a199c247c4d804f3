"""A file's cells: matched to those handed out, repaired, and put together again."""
