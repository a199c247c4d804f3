"""Trying a typed-number question on many ids."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from qkv.checking.drawing import listed
from qkv_grader.course.numeric import FormulaFailure, Instance, Numeric, is_within

IDS = 1000
# The most of a class that may earn the mark by passing one answer around.
MOST_ALIKE = 0.1


def numeric_flaws(numeric: Numeric) -> Iterator[str]:
    name = numeric.question_id
    try:
        instances = [numeric.instance(f"id-{n}") for n in range(IDS if numeric.is_drawn else 1)]
    except FormulaFailure as failure:
        yield str(failure)
        return
    if not numeric.tolerance and any(n != round(n, 6) for one in instances for n in one.key):
        yield f"{name} has a key with many decimals. Add a line such as `# Tolerance: 0.005`."
    if any((len(one.key) > 1) != numeric.several for one in instances):
        yield f"{name} needs one number for some ids and several for others."
    for first, second in combinations(range(len(numeric.formulas)), 2):
        if one := next((one for one in instances if _overlap(one, first, second)), None):
            numbers = f" for {', '.join(listed(one.given))}" if one.given else ""
            yield (
                f"{name} cannot tell `{numeric.formulas[first]}` from `{numeric.formulas[second]}`"
                f"{numbers}. Narrow the tolerance or the draw."
            )
    if numeric.is_drawn:
        common = Counter(tuple(one.rounded(one.key)) for one in instances).most_common(20)
        alike = max(sum(one.which(key) == 0 for one in instances) for key, _ in common) / IDS
        if alike > MOST_ALIKE:
            yield f"One answer to {name} is right for {alike:.0%} of ids. Widen the draw."


def _overlap(instance: Instance, first: int, second: int) -> bool:
    """Whether one answer could be within the tolerance of both."""
    values = [instance.key, *instance.wrong]
    return is_within(values[first], values[second], 2 * instance.tolerance)
