"""A model's methods for checking a typed answer."""

from symbpgm.api.base import ModelBase


class Checking(ModelBase):
    pass
