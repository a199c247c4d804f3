"""Telling which edition a student had, and what is graded of it."""
