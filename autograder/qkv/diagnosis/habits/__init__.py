"""Ways of going wrong that show in the code, each with the changes that would mend it.

A habit is named only once such a change is seen to help. None of them knows an exercise.
"""

from qkv.diagnosis.habits import axes, extras, masks, numbers, spelling, statements
from qkv.diagnosis.habits.scope import Habit, Scope

HABITS = [
    habit for kind in (spelling, statements, axes, masks, numbers, extras) for habit in kind.HABITS
]

# Those that are quick to try, having few places and few changes for each.
COMMON = [habit for habit in HABITS if not habit.is_a_guess or habit in masks.HABITS]
REASONS = [habit for habit in HABITS if habit.is_a_reason]
COMMON_REASONS = [habit for habit in REASONS if habit not in numbers.HABITS]
PLAIN_REASONS = [habit for habit in REASONS if habit in statements.HABITS]

__all__ = ["COMMON", "COMMON_REASONS", "PLAIN_REASONS", "REASONS", "HABITS", "Habit", "Scope"]
