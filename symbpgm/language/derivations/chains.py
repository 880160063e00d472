"""Checking a chain of equations step by step."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from symbpgm.algebra.tables import columns
from symbpgm.language.comparison import is_general, mismatch
from symbpgm.language.derivations.identity import identity
from symbpgm.language.derivations.rules import Proof, proof_of
from symbpgm.language.evaluator import Evaluator
from symbpgm.language.nodes import Node
from symbpgm.language.results import Truth
from symbpgm.language.unparse import unparse


class Link(NamedTuple):
    line: Node  # what the step leads to
    holds: bool
    reason: str
    proof: Proof | None = None  # if standard rules give it


@dataclass(frozen=True, kw_only=True)
class Derivation(Truth):
    first: Node
    links: Sequence[Link]  # up to the first that does not follow


def derivation(evaluator: Evaluator, lines: Sequence[Node]) -> Derivation:
    links = []
    for left, right in pairwise(lines):
        links.append(_link(evaluator, left, right))
        if not links[-1].holds:
            break
    last = links[-1]
    rows = [
        [f"{i}.", f"== {unparse(link.line)}", link.reason if link.holds else "does not follow"]
        for i, link in enumerate(links, 1)
    ]
    headline = "every step follows" if last.holds else f"step {len(links)} is the first that does not follow"
    table = columns([["", f"   {unparse(lines[0])}"], *rows]).split("\n")
    reason = "\n  ".join([headline, *table, *([] if last.holds else last.reason.split("\n"))])
    steps = [
        {
            "line": unparse(link.line),
            "holds": link.holds,
            "reason": link.reason,
            "rules": [r.name.lower() for r in link.proof.rules] if link.proof else None,
        }
        for link in links
    ]
    return Derivation(last.holds, reason, {"steps": steps}, first=lines[0], links=links)


def _link(evaluator: Evaluator, left: Node, right: Node) -> Link:
    if is_general(evaluator):
        found = identity(evaluator, left, right)
        return Link(right, found.holds, str(found.proof or found.reason), found.proof)
    if differing := mismatch(evaluator, left, right):
        return Link(right, False, str(differing))
    proof = proof_of(evaluator, left, right)
    return Link(right, True, str(proof or "this model's numbers"), proof)
