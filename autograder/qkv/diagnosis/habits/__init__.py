"""Ways of going wrong that show in the code, each with the changes that would mend it.

A habit is named only once such a change is seen to help. None of them knows an exercise.
"""

from qkv.diagnosis.habits import axes, masks, numbers, spelling, statements
from qkv.diagnosis.habits.scope import Habit, Scope

HABITS = [*spelling.HABITS, *statements.HABITS, *axes.HABITS, *masks.HABITS, *numbers.HABITS]

__all__ = ["HABITS", "Habit", "Scope"]
