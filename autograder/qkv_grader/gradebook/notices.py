"""What a person should know or settle about one student's grade."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Notice:
    kind: str
    # Either is empty where that reader need not know. The student's is in the course's language.
    for_instructor: str
    for_student: str = ""
    # Whether there is no final score until it is settled.
    blocks: bool = False
