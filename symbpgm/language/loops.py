"""Unrolling loops, with their indices' values put in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from symbpgm.algebra.decimals import plain
from symbpgm.errors import Error, located
from symbpgm.language import nodes
from symbpgm.language.indices import constant, expanded, members, span_size, subscripted, variable_name
from symbpgm.language.nodes import Call, Definition, Index, Let, Loop, Name, Node, Number, Span, Statement, walk
from symbpgm.language.unparse import unparse
from symbpgm.limits import limit, require_within

Indices = Mapping[str, Node]


def _substituted(part: Any, indices: Indices) -> Any:
    """A node or one of its fields, with values in the place of loop indices. What holds none is not copied."""
    kind = type(part)
    if kind is Name:
        value = indices.get(part.name, part)
        return Index(part.at, value.text, value.value, part.name) if isinstance(value, Number) else value
    if kind is tuple:
        new = [_substituted(each, indices) for each in part]
        return part if all(map(lambda a, b: a is b, new, part)) else expanded(new)
    if kind is Number or kind is Index or not isinstance(part, Node):
        return part
    old = [getattr(part, name) for name in part.__match_args__]
    new = [_substituted(each, indices) for each in old]
    node = part if all(map(lambda a, b: a is b, new, old)) else kind(*new)
    if isinstance(node, Call) and node.square:
        return subscripted(node)
    if isinstance(node, Call) and type(indices.get(node.name)) is Number and node.name not in nodes.PROBABILITY:
        raise Error(f"write {node.name}*(…) to multiply by {node.name}", node.at)
    return node


def unrolled(statements: Iterable[Statement]) -> list[Statement]:
    """The statements that loops stand for. With `let n = 5`, n serves in spans and subscripts as an index does."""
    statements = list(statements)
    lets = [statement for statement in statements if isinstance(statement, Let)]
    times = Counter(let.name for let in lets)
    numbers = {let.name: index for let in lets if times[let.name] == 1 and (index := _index_of(let, {}))}
    _count(statements, numbers, 0, looped=False)
    return list(_unroll(statements, numbers))


def _index_of(let: Let, indices: Indices) -> Index | None:
    """Its value, if it adds and multiplies whole numbers, as `let last = n - 1` does."""
    body = _substituted(let.body, indices)
    for part in walk(body):
        whole = part.text.isdigit() if isinstance(part, Number) else isinstance(part, nodes.Sum | nodes.Product)
        if not whole or "/" in getattr(part, "operators", ()):
            return None
    return Index(body.at, plain(value := constant(body)), value, let.name)


def _count(statements: Iterable[Statement], indices: Indices, count: int, looped: bool = True) -> int:
    """Refuse too many statements before any is made. A turn of a loop counts as one at least."""
    for statement, known in _with_indices(statements, indices):
        count += 1
        if isinstance(statement, Loop):
            values = _substituted(statement.values, known)
            turns = span_size(values) if isinstance(values, Span) else len(members(values))
            inner = [each.values for each in walk(statement) if isinstance(each, Loop)][1:] + _spans(statement)
            if not any(Name(0, statement.index) in walk(each) for each in inner):
                count += turns * max(_count(statement.body, known, 0), 1)
            else:
                for value in members(values, "statements"):
                    count = _count(statement.body, {**known, statement.index: value}, count)
        elif looped and (spans := _spans(statement)):
            count += max(span_size(_substituted(span, known)) for span in spans)
        if count > limit("statements"):
            with located(at=statement.at):
                require_within("statements", count, "this makes at least {} statements and names")
    return count


def _spans(statement: Statement) -> list[Node]:
    """Those in subscripts, each of which makes several names."""
    calls = (part for part in walk(statement) if isinstance(part, Call) and part.square)
    return [item for call in calls for item in call.items if isinstance(item, Span)]


def _unroll(statements: Iterable[Statement], indices: Indices, loops: tuple[str, ...] = ()) -> Iterator[Statement]:
    for statement, known in _with_indices(statements, indices):
        if isinstance(statement, Loop):
            if command := next((each for each in statement.body if isinstance(each, nodes.Command)), None):
                raise Error(f"`{command.name}` cannot stand in a loop", command.at)
            for value in members(_substituted(statement.values, known), "statements"):
                yield from _unroll(statement.body, {**known, statement.index: value}, (*loops, statement.index))
        elif isinstance(statement, Definition) and statement.plain:
            yield _numbered(statement, known, loops)
        else:
            yield _substituted(statement, known) if known else statement


def _numbered(factor: Definition, indices: Indices, loops: tuple[str, ...]) -> Definition:
    """In a loop, `factor f(X[t])` is short for `factor f[t](X[t])`."""
    name, at = factor.target.name, factor.at
    if factor.subscript:
        name = variable_name(_substituted(Call(at, name, factor.subscript, (), True), indices))
    elif loops:
        inside = {part for call in walk(factor.target) if isinstance(call, Call) and call.square for part in walk(call)}
        used = [unparse(indices[index]) for index in loops if Name(at, index) in inside]
        name += "_" * bool(used and name[-1].isdigit()) + "_".join(used)
    target, value = _substituted((factor.target, factor.value), indices) if indices else (factor.target, factor.value)
    return Definition(at, Call(at, name, target.items), value, True)


def _with_indices(statements: Iterable[Statement], indices: Indices) -> Iterator[tuple[Statement, Indices]]:
    known = dict(indices)
    for statement in statements:
        yield statement, known
        if isinstance(statement, Let):
            if index := _index_of(statement, known):
                known[statement.name] = index
            else:
                known.pop(statement.name, None)
