"""Work that a person should compare. Nothing here runs a student's code or changes a grade."""

from qkv_grader.similar.findings import Comparison, Finding, compare_class

__all__ = ["Comparison", "Finding", "compare_class"]
