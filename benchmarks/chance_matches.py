"""How often an answer that comes from no method at all is given a diagnosis.

    python benchmarks/chance_matches.py [--seed N] [--answers N]

The answers are random decimals. `anywhere` draws them evenly from 0 to 1. `near` draws them within a factor of two of
the truth, where the slips' values crowd. Only answers that are not correct count.
"""

import argparse
import random
from collections import Counter
from fractions import Fraction

import symbpgm
from symbpgm.algebra.decimals import fixed, magnitude
from symbpgm.algebra.tables import columns

DIGITS = (2, 3, 4, 6)
TEXTBOOK = [
    ("fuel_gauge", "P(F=0 | G=0)"),
    ("fuel_gauge", "P(F=0 | G=0, B=0)"),
    ("burglar_alarm", "P(B=1 | J=1, M=1)"),
    ("burglar_alarm", "P(M=1 | J=1)"),
    ("simpson", "P(Recovers | do(Drug))"),
    ("umbrella", "P(R2=1 | U1=1, U2=1)"),
]


def random_key(rng, size):
    """A question with two findings, on a network of binary variables with up to three parents each."""
    lines = []
    for i in range(size):
        parents = rng.sample(range(i), min(i, rng.randint(1, 3)))
        given = " | " + ", ".join(f"X{parent}" for parent in parents) if parents else ""
        rows = ", ".join(f"{rng.randint(1, 99)}/100" for _ in range(2 ** len(parents)))
        lines.append(f"P(X{i}=1{given}) = " + (f"[{rows}]" if parents else rows))
    return symbpgm.parse("\n".join(lines)).key(f"P(X{rng.randrange(2)}=1 | X{size - 1}=1, X{size - 2}=0)")


def random_answer(rng, truth, digits, near):
    share = Fraction(rng.randrange(1, 10**12), 10**12)
    value = truth / 2 + share * (min(2 * truth, 1) - truth / 2) if near else share
    return fixed(value, digits - 1 - magnitude(value))


def rate(rng, keys, digits, near, answers):
    counts = Counter()
    for key in keys:
        for _ in range(answers):
            if not (verdict := key.check(random_answer(rng, key.truth, digits, near))):
                counts[bool(verdict.diagnoses)] += 1
    return f"{counts[True] / counts.total():.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--answers", type=int, default=500, help="for each question and each cell of the table")
    options = parser.parse_args()
    rng = random.Random(options.seed)
    groups = {
        "textbook": [symbpgm.example(name).key(question) for name, question in TEXTBOOK],
        **{f"{size} variables": [random_key(rng, size) for _ in range(6)] for size in (5, 30)},
    }
    rows = [["questions", "answers", *(f"{digits} digits" for digits in DIGITS)]]
    for name, keys in groups.items():
        for near in (False, True):
            rates = [rate(rng, keys, digits, near, options.answers) for digits in DIGITS]
            rows.append([name, "near" if near else "anywhere", *rates])
    print(columns(rows))


if __name__ == "__main__":
    main()
