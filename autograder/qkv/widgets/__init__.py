"""Interactive parts of the lessons. anywidget loads on first use, and is optional."""

from qkv.widgets.attention_explorer import explorer
from qkv.widgets.head_browser import heads
from qkv.widgets.quiz_player import quiz

__all__ = ["explorer", "heads", "quiz"]
