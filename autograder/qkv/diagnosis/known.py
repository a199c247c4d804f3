"""Catalogued mistakes that an answer behaves like: on every call, in pairs, or rule by rule."""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from qkv.diagnosis.compare import agrees
from qkv.diagnosis.trials import Suspect, Trial, parts_of
from qkv.mistakes import Mistake
from qkv.running.calls import Outcome
from qkv.running.values import arrays_in

MAX_EDITS = 3
MAX_BLIND_PAIRS = 300
# Whether a suspect is right on a call is the same for every student.
_is_right = functools.lru_cache(maxsize=8192)(agrees)

# Positions among the suspects.
Edits = tuple[int, ...]
# The outcomes of a wrong answer with all these edits, if they can be made together.
Combine = Callable[[Edits], Sequence[Outcome] | None]


@dataclass(frozen=True)
class Known:
    mistake: Mistake
    # The rules that it breaks, and the trials of one of them in which it was seen.
    rules: tuple[str, ...]
    trials: tuple[Trial, ...]
    # The catalogue files this very answer under it, so it is named first.
    leads: bool = False

    @property
    def seen_in(self) -> str:
        return self.trials[0].rule


@dataclass
class Explanation:
    known: list[Known] = field(default_factory=list)
    # The wrong trials that those do not account for.
    open: list[Trial] = field(default_factory=list)

    def is_clear(self, rule: str, broken: Sequence[str]) -> bool:
        """Whether each earlier broken rule has its cause, and none of those shows in this one."""
        earlier = set(broken[: broken.index(rule)])
        named = [known for known in self.known if known.seen_in in earlier]
        covered = {other for known in named for other in known.rules}
        return earlier <= covered and rule not in covered


class Matcher:
    """Each suspect's outcomes start with one for each trial."""

    def __init__(
        self,
        trials: Sequence[Trial],
        suspects: Sequence[Suspect],
        rules: Sequence[str],
        combine: Combine | None = None,
        fits: Callable[[Mistake], bool] = lambda mistake: True,
    ) -> None:
        self._trials, self._suspects, self._combine = trials, suspects, combine
        self._eligible = [at for at, (mistake, _) in enumerate(suspects) if fits(mistake)]
        self._right = [at for at, trial in enumerate(trials) if trial.right and trial.counts]
        self._wrong = [at for at, trial in enumerate(trials) if not trial.right]
        self._rules = [rule for rule in rules if self._under(rule, self._wrong)]

    def explain(self) -> Explanation:
        if not self._wrong:
            return Explanation()
        singles: list[Edits] = [(at,) for at in self._eligible]
        if whole := self._whole(singles):
            return self._taken_apart(whole) or self._from_whole(whole)
        by_rule, anchors = self._rule_by_rule()
        if not self._combine or not (by_rule.open or len(by_rule.known) > 1):
            return by_rule
        for _ in range(MAX_EDITS - 1):
            larger = list(self._extended(anchors)) if anchors else self._pairs()
            if whole := self._whole(larger):
                return self._from_whole(whole)
            if not anchors or not (anchors := self._gaining(larger)):
                break
        return by_rule

    def _whole(self, candidates: Iterable[Edits]) -> list[Edits]:
        found = []
        for edits in candidates:
            outcomes = self._outcomes(edits)
            # The wrong trials come first, because they rule most out at once.
            if outcomes and self._alike(outcomes, self._wrong + self._right):
                telling = [at for at in self._wrong if self._trials[at].tells_of(outcomes[at])]
                # Among so many combinations, only particular values are more than chance.
                particular = any(self._trials[at].is_particular for at in telling)
                if telling and (len(edits) == 1 or (particular and telling == self._wrong)):
                    found.append(edits)
        return found

    def _from_whole(self, matching: list[Edits]) -> Explanation:
        """Where several match equally well, only what all of them share is named."""
        shared = set.intersection(*({self._suspects[at][0] for at in one} for one in matching))
        known: dict[Mistake, Known] = {}
        for at in matching[0]:
            mistake, outcomes = self._suspects[at]
            if mistake in shared and (own := self._where_wrong(outcomes)):
                known.setdefault(mistake, self._known(mistake, own, own))
        complete = len(known) == len({self._suspects[at][0] for at in matching[0]})
        open_trials = [] if complete else [self._trials[at] for at in self._wrong]
        return Explanation(list(known.values()), open_trials)

    def _taken_apart(self, matching: list[Edits]) -> Explanation | None:
        """A wrong answer of the catalogue may also raise, through a second mistake that it has."""
        raised = [at for at in self._wrong if self._trials[at].got.error]
        whole = list({self._suspects[at][0] for (at,) in matching})
        kin = (outcomes for mistake, outcomes in self._suspects if mistake in whole)
        if len(whole) > 1 or len(raised) in (0, len(self._wrong)):
            return None
        if all(outcomes[at].error for outcomes in kin for at in raised):
            return None
        others = copy.copy(self)
        others._eligible = [at for at in self._eligible if (at,) not in matching]
        parts, _ = others._rule_by_rule()
        own = next((known for known in parts.known if known.mistake == whole[0]), None)
        raising = {self._trials[at].rule for at in raised}
        if not own or raising <= {*own.rules}:
            return None
        return replace(parts, known=[replace(one, leads=one is own) for one in parts.known])

    def _rule_by_rule(self) -> tuple[Explanation, list[Edits]]:
        """With the edits that could be the first of those mistakes."""
        named: dict[Mistake, list[int]] = {}
        # Trials in which a named mistake shows, so that another cannot be seen there alone.
        spoilt: set[int] = set()
        settled: set[int] = set()
        known, is_clear = [], True
        for rule in self._rules:
            usable = self._under(rule, set(range(len(self._trials))) - spoilt)
            if best := self._best_under(usable, spoilt, is_clear):
                mistake, outcomes = self._suspects[best[0]]
                own = self._where_wrong(outcomes)
                if mistake not in named:
                    known.append(self._known(mistake, own, [at for at in usable if at in own]))
                named.setdefault(mistake, best)
                spoilt.update(own)
                for other in (self._suspects[at][1] for at in best):
                    settled.update(at for at in own if self._trials[at].tells_of(other[at]))
            is_clear = is_clear and not self._under(rule, set(self._wrong) - spoilt)
        still_open = [self._trials[at] for at in self._wrong if at not in settled]
        anchors: list[Edits] = [(at,) for at in next(iter(named.values()), [])]
        return Explanation(known, still_open), anchors

    def _best_under(self, usable: list[int], spoilt: set[int], is_clear: bool) -> list[int]:
        """The suspects of the one mistake that fits. `is_clear`: no unknown fault is in the way."""
        wrong = [at for at in usable if at in self._wrong]
        is_striking = _are_striking([self._trials[at] for at in wrong])
        # Nothing but zeros or NaN on ordinary input could come from almost any line.
        if 0 in wrong and self._trials[0].is_blank:
            return []
        counts = {}
        for candidate in self._eligible if wrong and (is_clear or is_striking) else ():
            outcomes = self._suspects[candidate][1]
            if not all(self._trials[at].tells_of(outcomes[at]) for at in wrong):
                continue
            if not self._alike(outcomes, self._right) or self._is_right(outcomes, wrong[0]):
                continue
            if any(self._trials[at].has_a_form_unlike(outcomes[at]) for at in spoilt):
                continue
            own = [at for at in self._where_wrong(outcomes) if at not in spoilt]
            alike = [at for at in own if self._trials[at].is_like(outcomes[at])]
            # A wrong truth value or a NaN has many causes, so it takes more than one of them.
            if is_striking or alike == own or len(alike) > 2:
                counts[candidate] = (alike == own, len(alike)) if is_striking else (False, 0)
        best = [at for at, count in counts.items() if count == max(counts.values())]
        return best if len({self._suspects[at][0] for at in best}) == 1 else []

    def _known(self, mistake: Mistake, wrong: list[int], seen: list[int]) -> Known:
        rules = tuple(rule for rule in self._rules if self._under(rule, wrong))
        first = next(filter(None, (self._under(rule, seen) for rule in rules)))
        return Known(mistake, rules, tuple(self._trials[at] for at in first))

    def _where_wrong(self, outcomes: Sequence[Outcome]) -> list[int]:
        """Among the trials that the answer fails. A wrong value does not explain an exception."""
        reached = (at for at in self._wrong if outcomes[at].error or not self._trials[at].got.error)
        return [at for at in reached if not self._is_right(outcomes, at)]

    def _extended(self, anchors: list[Edits]) -> Iterator[Edits]:
        for edits in anchors[:4]:
            outcomes = self._outcomes(edits) or []
            left = [at for at in self._wrong if not self._trials[at].tells_of(outcomes[at])]
            named = {self._suspects[at][0] for at in edits}
            for other in self._active_in(left):
                if self._suspects[other][0] not in named:
                    yield (*edits, other)

    def _gaining(self, larger: list[Edits]) -> list[Edits]:
        """Those that account for the most rules, and for more than without their last edit."""

        def count(edits: Edits) -> int:
            outcomes = self._outcomes(edits)
            if not outcomes:
                return 0
            return sum(self._alike(outcomes, self._under(r, self._wrong)) for r in self._rules)

        gains = {edits: count(edits) for edits in larger if count(edits) > count(edits[:-1])}
        return [edits for edits, gain in gains.items() if gain == max(gains.values())]

    def _pairs(self) -> list[Edits]:
        """Two edits of which neither shows alone."""
        first = self._under(self._rules[0], self._wrong)
        if not any(self._trials[at].is_particular for at in self._wrong):
            return []
        pairs: list[Edits] = list(itertools.combinations(self._active_in(first), 2))
        return pairs if len(pairs) <= MAX_BLIND_PAIRS else []

    def _active_in(self, positions: list[int]) -> list[int]:
        """Suspects that are wrong in one of these trials, and right wherever the answer is."""
        return [
            at
            for at in self._eligible
            if any(not self._is_right(self._suspects[at][1], one) for one in positions)
            if self._alike(self._suspects[at][1], self._right)
        ]

    def _outcomes(self, edits: Edits) -> Sequence[Outcome] | None:
        if len(edits) == 1:
            return self._suspects[edits[0]][1]
        return self._combine(tuple(sorted(edits))) if self._combine else None

    def _alike(self, outcomes: Sequence[Outcome], positions: Iterable[int]) -> bool:
        return all(self._trials[at].is_like(outcomes[at]) for at in positions)

    def _is_right(self, outcomes: Sequence[Outcome], at: int) -> bool:
        return _is_right(outcomes[at], self._trials[at].expected, self._trials[at].case)

    def _under(self, rule: str, positions: Iterable[int]) -> list[int]:
        return sorted(at for at in positions if self._trials[at].rule == rule)


def _are_striking(wrong: Sequence[Trial]) -> bool:
    """Whether another answer could hardly share all these by chance."""
    parts = [part for trial in wrong if trial.is_particular for part in parts_of(trial.got.value)]
    count = sum(sum(array.size for array in arrays_in(part)) or 1 for part in parts)
    return count > 2 or any(trial.got.error for trial in wrong)
