from numpy.linalg import svdvals  # noqa: F401

from . import lacking

__getattr__ = lacking(__name__)
