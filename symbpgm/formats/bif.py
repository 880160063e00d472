"""The Bayesian Interchange Format, as bnlearn, JavaBayes, aGrUM and pgmpy write it."""

import itertools
import re

from symbpgm import files
from symbpgm.algebra.names import quoted
from symbpgm.errors import Error, located, plural
from symbpgm.formats.bif_syntax import Block, blocks, names_in, statements, without_comments
from symbpgm.formats.bif_tables import Tables
from symbpgm.formats.draft import Draft, refuse_unmodelled
from symbpgm.formats.export import Export
from symbpgm.models.network import Network

_TYPE = re.compile(
    r'type\s++(?:discrete\s*+\[\s*+([0-9]{1,9})\s*+\]\s*+\{((?:[^{}"]++|"[^"\n]*")*+)\}|(?!discrete)(\w+)[^;]*)',
    re.IGNORECASE,
)
_HEAD = re.compile(r'\(((?:[^|")]++|"[^"\n]*"|\)(?!\Z))*+)(?:\|(.*))?\)', re.DOTALL)
_IS_BARE = re.compile(r"(?:(?!//|/\*)[^\s,;|(){}])+").fullmatch


def read(path: files.PathLike) -> Network:
    source = files.read_text(path)
    if re.match(r"\s*<", source.text):  # Weka gives XMLBIF this extension
        from symbpgm.formats import xmlbif

        return xmlbif.read(path)
    with located(source):
        text, draft = without_comments(source.text), Draft()
        found = list(blocks(text))
        unmodelled = []
        for block in found:
            if block.keyword == "variable" and (kind := _declare(draft, text, block)):
                unmodelled.append((block.head.strip('"'), kind, block.at))
        refuse_unmodelled(unmodelled)
        tables = Tables(text, draft)
        for block in found:
            if block.keyword == "probability":
                try:
                    tables.read(_scope(draft, block), block)
                except Error as error:
                    error.at = block.at if error.at is None else error.at
                    raise
        return draft.network()


def _declare(draft: Draft, text: str, block: Block) -> str | None:
    """Declare a discrete variable. Of any other, give the kind."""
    names = names_in(block.head, 1)
    if len(names) != 1:
        raise Error("expected one name after `variable`", block.at)
    types = list(statements(text, block, _TYPE, "`type discrete [ 2 ] { yes, no };` or `property`"))
    if len(types) != 1:
        raise Error(f"{quoted(names[0])} needs one line such as `type discrete [ 2 ] {{ yes, no }};`", block.at)
    count, listed, other = types[0].groups()
    if other:
        return other.lower()
    states = names_in(listed, int(count))
    if len(states) != int(count):
        said = f"{quoted(names[0])} is said to have {plural(int(count), 'state')}"
        raise Error(f"{said}, but {len(states):,} are listed", types[0].start(1))
    draft.declare(names[0], states, block.at)
    return None


def _scope(draft: Draft, block: Block) -> tuple[str, ...]:
    """The parents and then the child, from `( child | a, b )` or JavaBayes's `( "child" "a" "b" )`."""
    head = _HEAD.fullmatch(block.head)
    if head:
        names = _variables(draft, head[1])
        if head[2] is not None:
            names = names + _variables(draft, head[2]) if len(names) == 1 else []
        if names:
            return (*names[1:], names[0])
    raise Error("expected one variable and its parents, as in `probability ( child | a, b )`", block.at)


def _variables(draft: Draft, text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    return names if all(map(draft.states.__contains__, names)) else names_in(text)


def text(network: Network) -> tuple[str, list[str]]:
    """Laid out as bnlearn does it, which all readers take."""
    export = Export(network, "BIF")
    export.require_names(lambda name: '"' not in name)
    states = {variable: list(map(_name, own)) for variable, own in network.states.items()}
    lines = ["network unknown {", "}"]
    for variable, own in states.items():
        lines += [f"variable {_name(variable)} {{", f"  type discrete [ {len(own)} ] {{ {', '.join(own)} }};", "}"]
    for table, rows in export.conditionals():
        *parents, child = table.variables
        if not parents:
            lines += [f"probability ( {_name(child)} ) {{", f"  table {', '.join(rows[0])};", "}"]
            continue
        lines.append(f"probability ( {_name(child)} | {', '.join(map(_name, parents))} ) {{")
        by_label = dict(zip(itertools.product(*(states[parent] for parent in parents)), rows, strict=True))
        for backwards in itertools.product(*(states[parent] for parent in reversed(parents))):
            label = backwards[::-1]
            lines.append(f"  ({', '.join(label)}) {', '.join(by_label[label])};")
        lines.append("}")
    return "\n".join([*lines, ""]), export.notes()


def _name(name: str) -> str:
    return name if _IS_BARE(name) else f'"{name}"'
