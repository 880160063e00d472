"""A model's methods for worked solutions."""

from symbpgm.api.base import ModelBase


class Explaining(ModelBase):
    pass
