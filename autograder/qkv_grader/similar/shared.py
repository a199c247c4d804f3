"""Groups of submissions whose answers have the same forms, beyond what chance explains."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from qkv_grader.similar.chance import Census, bits_of_choice
from qkv_grader.similar.forms import Form
from qkv_grader.similar.papers import Answer, Paper
from qkv_grader.similar.stock import Stock

# The bits that a group needs: this many beyond those of the class's number of pairs, and at least.
MARGIN, FEWEST = 2.0, 15.0
# The bits that an answer needs by itself to put a group on the list.
FEWEST_IN_ONE = 6.0
# Many make a mistake that the graders know in a short answer, and few one that they do not know.
COMMON_SLIP, ODD_MISTAKE = -8.0, 6.0
# For a sentence in the comments that all of a group have, of this many bytes of letters or more.
SAME_COMMENT, SHORTEST_COMMENT = 8.0, 25
# Held by more than this share of the class and this many, an answer may come from a lecture.
WIDESPREAD_SHARE, WIDESPREAD_COUNT = 0.1, 4


@dataclass(frozen=True)
class Group:
    papers: list[Paper]
    # The long or wrong answers that all of them share.
    items: list[str]
    bits: float
    matching: int


class Sharing:
    def __init__(self, papers: Sequence[Paper], stock: Stock, census: Census) -> None:
        self._papers, self._stock, self._census = papers, stock, census
        self._needed = max(FEWEST, math.log2(math.comb(len(papers), 2) or 1) + MARGIN)

    def groups(self) -> list[Group]:
        """The least likely first. Part of a group is listed again only for further answers."""
        found: list[Group] = []
        listed_in: dict[Paper, list[tuple[set[Paper], list[str]]]] = defaultdict(list)
        for papers in sorted(self._candidates(), key=len, reverse=True):
            around = [items for members, items in listed_in[papers[0]] if members >= set(papers)]
            told = {name for items in around for name in items}
            if self._judge(papers, told) and (group := self._judge(papers, set())):
                found.append(group)
                entry = set(papers), group.items
                for paper in papers:
                    listed_in[paper].append(entry)
        return sorted(found, key=lambda group: -group.bits)

    def widespread(self, listed: Sequence[Group]) -> dict[str, int]:
        """By exercise, the most who share an answer that only their number kept off the list."""
        told = {(name, len(group.papers)) for group in listed for name in group.items}
        counts: dict[str, int] = {}
        for (name, form), holders in self._census.holders.items():
            if self._is_widespread(name, form) and (name, len(holders)) not in told:
                is_notable = self._is_notable(name, holders[0].answers[name], form)
                if is_notable and self._census.bits(name, form) >= self._needed:
                    counts[name] = max(counts.get(name, 0), len(holders))
        return counts

    def _candidates(self) -> list[tuple[Paper, ...]]:
        """Those who share one, two, three or all of their answers. No two papers are compared."""
        index: dict[tuple[tuple[str, bytes], ...], list[Paper]] = defaultdict(list)
        for paper in self._papers:
            shared = tuple(
                (name, answer.form.digest)
                for name, answer in sorted(paper.answers.items())
                if answer.form and len(self._census.holders[name, answer.form]) > 1
            )
            keys = [key for count in (1, 2, 3) for key in combinations(shared, count)]
            for key in [*keys, shared] if len(shared) > 3 else keys:
                index[key].append(paper)
        return list(dict.fromkeys(tuple(papers) for papers in index.values() if len(papers) > 1))

    def _judge(self, papers: Sequence[Paper], told: set[str]) -> Group | None:
        bits, notable, weighty = {}, [], {}
        for name, answer, form in _in_common(papers):
            if name in told:
                continue
            bits[name] = own = self._census.bits_within(name, form, len(papers))
            is_long = self._stock.is_long(name, form)
            if answer.is_wrong and not answer.is_diagnosed:
                bits[name] += ODD_MISTAKE * (own >= FEWEST_IN_ONE)
            elif answer.is_wrong and not is_long:
                bits[name] = max(0.0, own + COMMON_SLIP)
            if self._is_notable(name, answer, form):
                notable.append(name)
                if len(papers) == len(self._census.holders[name, form]):
                    bits[name] += SAME_COMMENT * self._share_a_comment(papers, name)
                if bits[name] >= FEWEST_IN_ONE:
                    weighty[name] = form
        if not weighty or (len(weighty) == 1 and self._is_widespread(*next(iter(weighty.items())))):
            return None
        # Short right answers add weight to a long one, and none to a mistake in a short one.
        has_long = any(self._stock.is_long(name, form) for name, form in weighty.items())
        total = sum(bits[name] for name in (bits if has_long else weighty))
        total -= bits_of_choice(len(bits), len(papers[0].answers))
        return Group(list(papers), notable, total, len(bits)) if total >= self._needed else None

    def _share_a_comment(self, papers: Sequence[Paper], name: str) -> bool:
        texts = {paper.answers[name].text for paper in papers}
        sentences = (self._stock.own_sentences(text, SHORTEST_COMMENT) for text in texts)
        return bool(frozenset.intersection(*sentences))

    def _is_notable(self, name: str, answer: Answer, form: Form) -> bool:
        is_long_or_wrong = answer.is_wrong or self._stock.is_long(name, form)
        return is_long_or_wrong and not self._stock.with_form(name, form)

    def _is_widespread(self, name: str, form: Form) -> bool:
        most = max(WIDESPREAD_COUNT, WIDESPREAD_SHARE * len(self._papers))
        return len(self._census.holders[name, form]) > most


def _in_common(papers: Sequence[Paper]) -> Iterator[tuple[str, Answer, Form]]:
    for name, answer in papers[0].answers.items():
        others = (paper.answers.get(name) for paper in papers)
        if answer.form and all(other and other.form == answer.form for other in others):
            # The fault may lie in an earlier answer that this one calls, and differ between them.
            answers = (paper.answers[name] for paper in papers)
            mildest = min(answers, key=lambda one: (one.is_wrong, not one.is_diagnosed))
            yield name, mildest, answer.form
