"""Calling an answer, with plain data going in and coming out."""
