"""What is known to be wrong with an answer, as data."""

from dataclasses import dataclass

from qkv.diagnosis.steps import Step
from qkv.mistakes import Mistake
from qkv.running.calls import Call, Failure


class Downstream(Failure):
    """A line at which a wrong value appears, and whose own inputs were not seen to be right."""


@dataclass
class Finding:
    """One fault. Without a mistake, only its symptom is known."""

    mistake: Mistake | None
    # The rules that it breaks, in order.
    rules: list[str]
    place: Failure | None = None
    # A sentence on this answer in particular.
    fact: str = ""
    step: Step | None = None
    # Whether the steps before that one were seen to be right.
    is_first_step: bool = False
    # How many mends came before its own, if it had one.
    mended_after: int | None = None
    # The call on which it was seen.
    case: Call | None = None
    leads: bool = False

    @property
    def is_vague(self) -> bool:
        """Whether no more is known than where it goes wrong."""
        return not (self.mistake and self.mistake.advice)


class Findings(list[Finding]):
    """Each fault once, however often it is found."""

    def add(self, finding: Finding) -> None:
        same = next((one for one in self if _is_the_same(one, finding)), None)
        if same is None:
            self.append(finding)
            return
        if same.rules[:1] == finding.rules[:1] and not same.step:
            same.step, same.is_first_step = finding.step, finding.is_first_step
        same.rules = list(dict.fromkeys([*same.rules, *finding.rules]))
        same.place = same.place or finding.place
        same.fact = same.fact or finding.fact
        if same.mended_after is None:
            same.mended_after = finding.mended_after

    def first_seen_under(self, rule: str) -> list[Finding]:
        return [one for one in self if one.rules[:1] == [rule]]


def _is_the_same(one: Finding, other: Finding) -> bool:
    if other.step and other.is_vague:
        return one.step is not None and one.step.words == other.step.words
    return one.mistake == other.mistake and (
        one.fact == other.fact or not (one.fact and other.fact)
    )
