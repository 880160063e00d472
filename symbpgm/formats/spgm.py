"""The project's own language."""

from symbpgm import files
from symbpgm.language.building import read_network
from symbpgm.models.network import Network


def read(path: files.PathLike) -> Network:
    return read_network(files.read_text(path))
