"""What one part of `qkv verify` found."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Proof:
    summary: str
    complaints: list[str]
