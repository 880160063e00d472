"""Exact and symbolic reasoning for discrete graphical models.

>>> import symbpgm
>>> symbpgm.example("fuel_gauge").ask("P(F=0 | G=0)")
9/35 ≈ 0.2571
"""

from symbpgm.algebra.factor import Factor
from symbpgm.algebra.parameters import Parameter
from symbpgm.api.answer import Answer
from symbpgm.api.loading import example, load, parse
from symbpgm.api.model import BayesianNetwork, FactorGraph, MarkovNetwork, Model
from symbpgm.errors import Error, ImpossibleEvidence, LimitError
from symbpgm.limits import limits

__all__ = [
    "Answer",
    "BayesianNetwork",
    "Error",
    "Factor",
    "FactorGraph",
    "ImpossibleEvidence",
    "LimitError",
    "MarkovNetwork",
    "Model",
    "Parameter",
    "example",
    "limits",
    "load",
    "parse",
]


def load_ipython_extension(ipython: object) -> None:
    """`%load_ext symbpgm` gives notebooks the cell magic `%%symbpgm`."""
    from symbpgm.shell.magic import register

    register(ipython)
