"""The NET language of Hugin, which SamIam and bnlearn write too."""

import itertools

from symbpgm import files
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, located, plural
from symbpgm.formats.draft import Draft, refuse_unmodelled
from symbpgm.formats.hugin_syntax import Node, Table, blocks, items, without_comments
from symbpgm.formats.numbers import places_after, words_in
from symbpgm.models.network import Network


class _Weights(Draft):
    """Hugin can store counts, such as (60 2), and scales each row when it loads them.

    A row that sums to 2 or more shows that a file does so. In any other file a row far from 1 is damage.
    """

    doubt: Error | None = None
    counts = False

    def far_from_one(self, error: Error, sums: list[int], scale: int) -> None:
        if 0 in sums:
            raise error
        self.doubt = self.doubt or error
        self.counts = self.counts or max(sums) >= 2 * scale

    def notes(self) -> list[str]:
        if self.counts:
            return [f"the tables hold weights; {plural(self.rescaled, 'row')} had to be scaled to sum to 1"]
        if self.doubt:
            raise self.doubt
        return super().notes()


def read(path: files.PathLike) -> Network:
    source = files.read_text(path)
    with located(source):
        text, draft = without_comments(source.text), _Weights()
        found = blocks(text)
        nodes = [block for block in found if isinstance(block, Node)]
        refuse_unmodelled([(node.name, node.kind, node.at) for node in nodes if node.kind])
        for node in nodes:
            draft.declare(node.name, _states(node), node.at)
        for block in found:
            if isinstance(block, Table):
                with located(source, block.at):
                    _add_table(draft, text, block)
        return draft.network()


def _states(node: Node) -> list[str]:
    """The labels. Numbered, interval and Boolean nodes may leave them empty."""
    labels, values, subtype = (items(node.attributes.get(name, "")) for name in ("states", "state_values", "subtype"))
    if subtype == ["interval"]:
        values = [f"{low} - {high}" for low, high in itertools.pairwise(values)]
    elif subtype == ["boolean"]:
        values = ["false", "true"]
    if not labels and not values:
        raise Error(f'{quoted(node.name)} needs a line such as `states = ("yes" "no");`', node.at)
    if labels and len(values) != len(labels):
        values = list(map(str, range(len(labels))))
    return [label or value for label, value in itertools.zip_longest(labels, values)]


def _add_table(draft: Draft, text: str, table: Table) -> None:
    draft.shape(table.scope, table.at)
    if (data := table.attributes.get("data")) is None:
        lack = "an expression in the place of numbers" if "model_data" in table.attributes else "no data"
        draft.incomplete(table.scope[-1], lack, table.at)
    else:
        words = words_in(data.replace("(", " ").replace(")", " "))
        draft.add_flat(table.scope, words, places_after(text, data.start_pos or 0), data.start_pos)
