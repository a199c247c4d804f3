"""What a lesson's `_diagrams.py` is written with. docs/authoring.md shows how."""

from qkv_grader.authoring.diagrams.layout import (
    captioned,
    column,
    frame,
    grid,
    place,
    row,
    space,
    then,
)
from qkv_grader.authoring.diagrams.lettering import verbatim
from qkv_grader.authoring.diagrams.links import arrow, brace
from qkv_grader.authoring.diagrams.marks import Role
from qkv_grader.authoring.diagrams.matrices import Matrix, matrix
from qkv_grader.authoring.diagrams.pictures import Picture, diagram, picture
from qkv_grader.authoring.diagrams.planes import angle, plane, vector
from qkv_grader.authoring.diagrams.things import Thing, bars, box, chips, op, text

__all__ = [
    "Matrix",
    "Picture",
    "Role",
    "Thing",
    "angle",
    "arrow",
    "bars",
    "box",
    "brace",
    "captioned",
    "chips",
    "column",
    "diagram",
    "frame",
    "grid",
    "matrix",
    "op",
    "picture",
    "place",
    "plane",
    "row",
    "space",
    "text",
    "then",
    "vector",
    "verbatim",
]
