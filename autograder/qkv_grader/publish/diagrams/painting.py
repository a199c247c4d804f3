"""A picture as a JPEG.

JupyterLab refuses an attachment that is an SVG, and browsers read a picture's density only from a
JPEG: a PNG that is as sharp would show at twice its size.
"""

import io
import math
from collections.abc import Iterator

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.colors import to_rgba
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D
from PIL import ExifTags, Image

from qkv_grader.authoring.diagrams.lettering import LINE_HEIGHT
from qkv_grader.authoring.diagrams.marks import FAINT, PAPER, Label, Shape, outline
from qkv_grader.authoring.diagrams.pictures import Picture
from qkv_grader.course.diagrams import DIGEST_KEY
from qkv_grader.publish.diagrams.typesetting import typeset

# Pixels to a CSS pixel, so that it is sharp on a dense screen.
DENSITY = 2


def painted(picture: Picture) -> Image.Image:
    """On its own light ground, since a picture cannot know the theme of the page around it."""
    rect = picture.rect
    width, height = DENSITY * math.ceil(rect.width), DENSITY * math.ceil(rect.height)
    renderer = RendererAgg(width, height, 72 * DENSITY)
    to_pixels = Affine2D().translate(-rect.left, -rect.top).scale(DENSITY, -DENSITY)
    to_pixels.translate(0, height)

    def paint(path: Outline, style: Shape) -> None:
        pen = renderer.new_gc()
        pen.set_foreground(style.stroke or style.fill)
        pen.set_linewidth(style.weight if style.stroke else 0)
        pen.set_joinstyle("round")
        pen.set_capstyle("round")
        pen.set_snap(None if style.stroke else False)
        if style.dashed:
            pen.set_dashes(0, [3.5, 3 + style.weight])
        renderer.draw_path(pen, path, to_pixels, to_rgba(style.fill) if style.fill else None)

    for shape in [Shape(outline(rect.grown(9)), fill=PAPER), *picture.shapes]:
        paint(Outline(shape.points), shape)
    edge = outline(rect._replace(right=rect.left + width / 2, bottom=rect.top + height / 2))
    paint(Outline(edge), Shape(edge, FAINT, weight=2))
    for label in picture.labels:
        for path in letters_of(label):
            paint(path, Shape([], fill=label.colour))
    return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


def letters_of(label: Label) -> Iterator[Outline]:
    """Each of its lines, in its place."""
    for index, line in enumerate(label.text.split("\n")):
        path, width = typeset(line)
        x = label.rect.centre[0] - width * label.size / 2
        baseline = label.rect.top + label.size * (LINE_HEIGHT * (index + 0.5) + 0.34)
        if len(path):
            yield path.transformed(Affine2D().scale(label.size, -label.size).translate(x, baseline))


def jpeg_of(picture: Picture, digest: str) -> bytes:
    image, file = painted(picture), io.BytesIO()
    notes = {"exif": _density(image), "comment": DIGEST_KEY + digest}
    image.save(file, "JPEG", quality=72, subsampling="4:4:4", progressive=True, **notes)
    return file.getvalue()


def _density(image: Image.Image) -> Image.Exif:
    """With this, a browser shows the picture at its size in CSS pixels."""
    exif, tags = Image.Exif(), ExifTags.Base
    exif[tags.XResolution] = exif[tags.YResolution] = 72 * DENSITY
    exif[tags.ResolutionUnit] = 2
    exif[ExifTags.IFD.Exif] = {
        tags.ExifImageWidth: image.width // DENSITY,
        tags.ExifImageHeight: image.height // DENSITY,
    }
    return exif
