"""A model's methods for marginals, best explanations and sensitivity."""

from symbpgm.api.base import ModelBase


class Analysis(ModelBase):
    pass
