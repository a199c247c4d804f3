"""Reading a page as a browser would, and pictures to put in one."""

import base64
import io

from bs4 import BeautifulSoup
from PIL import Image

from support.lms import ID

SCRIPT = "<script>document.title='run'</script>"


def png(colour):
    """In base64, as a notebook holds it."""
    buffer = io.BytesIO()
    Image.new("RGB", (120, 40), colour).save(buffer, "png")
    return base64.b64encode(buffer.getvalue()).decode()


def page_path(course, student, assignment=ID):
    return course.root / "feedback" / student / assignment / f"{assignment}.html"


def parsed(course, student, assignment=ID):
    return BeautifulSoup(page_path(course, student, assignment).read_bytes(), "html.parser")


def text_in(element):
    return " ".join(element.get_text().split())


def configure_nbgrader(course):
    (course.root / "exchange").mkdir(exist_ok=True)
    (course.root / "nbgrader_config.py").write_text(
        "from pathlib import Path\nfrom qkv_grader.nbgrader import configure\n"
        "c = get_config()\nconfigure(c, __file__)\n"
        "c.Exchange.root = str(Path(__file__).parent / 'exchange')\n",
        encoding="utf-8",
    )


def through_exchange(course, student, assignment=ID):
    """Leaves what `nbgrader collect` does beside the work."""
    folder = course.root / "submitted" / student / assignment
    (folder / "timestamp.txt").write_text("2026-04-01 10:00:00.000000 UTC", encoding="utf-8")
    (folder / "submission_secret.txt").write_text(f"secret-{student}", encoding="utf-8")


def released_pages(course):
    return {path.read_bytes() for path in course.root.glob("exchange/*/feedback/*.html")}
