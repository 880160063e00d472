"""Questions of the language in mathematical notation."""

from collections.abc import Callable

from symbpgm.algebra import formula as algebra
from symbpgm.algebra.factor import find_state
from symbpgm.algebra.formula import Decimal, Formula, Integer, Negative, Quotient, Symbol
from symbpgm.errors import Error
from symbpgm.explain.notation import (
    DOTS,
    Applied,
    Finding,
    Formulas,
    Listed,
    Negated,
    Probability,
    Related,
    Times,
    Variable,
    Word,
    abridged,
    related,
    summed,
    variables,
)
from symbpgm.language import nodes
from symbpgm.language.arithmetic import ELEMENTARY
from symbpgm.language.evaluator import Evaluator
from symbpgm.language.events import conjuncts, event_of
from symbpgm.language.nodes import PROBABILITY, Call, Name, Node, Nodes, unbracketed
from symbpgm.language.shorthand import literal
from symbpgm.language.unparse import state_text, unparse
from symbpgm.models.network import Network

_SIGNS = {"==": "=", "!=": "≠", "<=": "≤", ">=": "≥", "in": "∈", "not in": "∉", "and": "∧", "or": "∨"}
_HEADS = {"E": Word("E"), "entropy": Symbol("H"), "H": Symbol("H"), "mutual_information": Symbol("I")}


def finding(network: Network, variable: str, state: str) -> Formula:
    """`B=1`; for an event, `Rain` or `¬Rain`."""
    if variable in network.events:
        return Word(variable) if state == "true" else Negated(Word(variable))
    return Finding(variable, state)


class Written:
    """`put_in` gives the value that stands for a part of the question, where one does."""

    def __init__(self, evaluator: Evaluator, put_in: Callable[[Node], Formula | None] | None = None) -> None:
        self.evaluator, self.network, self.put_in = evaluator, evaluator.base, put_in

    def __call__(self, node: Node) -> Formula:
        if self.put_in and (value := self.put_in(node)) is not None:
            return value
        match node:
            case nodes.Number(_, text, number):
                return Integer(number.numerator) if text.isdigit() else Decimal(text)
            case Name(_, name):
                return self._name(name)
            case Call():
                return self._call(node)
            case nodes.Group(_, (inner,)) if not isinstance(inner, nodes.Logic | nodes.Relation | nodes.Choice):
                return self(inner)
            case nodes.Group(_, items) | nodes.List(_, items) | nodes.Set(_, items):
                return Listed(self.each(items), {nodes.Group: "()", nodes.List: "[]"}.get(type(node), "{}"))
            case nodes.Span(_, low, high, None):
                return Listed((self(low), DOTS, self(high)), "{}")
            case nodes.Signed(_, sign, operand):
                return Negative(self(operand)) if sign == "-" else self(operand)
            case nodes.Power(_, base, exponent):
                return algebra.Power(self(base), self(exponent))
            case nodes.Sum(_, (first, *rest), signs):
                terms = (Negative(self(t)) if sign == "-" else self(t) for sign, t in zip(signs, rest, strict=True))
                return algebra.Sum((self(first), *terms))
            case nodes.Product():
                return self._product(node)
            case nodes.Relation():
                return self._relation(node)
            case nodes.Logic(_, operands, signs):
                return Related(tuple(map(self.event, operands)), tuple(_SIGNS[sign] for sign in signs))
            case nodes.Not(_, operand):
                inner = self.event(operand)
                return Negated(Listed((inner,), "()") if isinstance(inner, Finding) else inner)
            case nodes.With(_, body, names, values):
                pairs = tuple(related(self(n), "=", self(v)) for n, v in zip(names, values, strict=True))
                return related(self(body), "with", Listed(pairs))
        return Word(unparse(node))

    def each(self, items: Nodes) -> Formulas:
        return tuple(map(self, items))

    def events(self, items: Nodes) -> Formulas:
        return tuple(map(self.event, abridged(list(conjuncts(items)), most=12)))  # type: ignore[arg-type]

    def event(self, node: Node | Formula) -> Formula:
        """As `self(node)`, where shorthand such as `+b` is spelled out."""
        if isinstance(node, Formula):
            return node
        if literal(node):
            try:
                findings = event_of(self.evaluator, [node])[1].findings
            except Error:  # not an event after all
                findings = ()
            for variable, index in findings:
                return finding(self.network, variable, self.network.states[variable][index])
        return self(node)

    def _name(self, name: str) -> Formula:
        if parameter := self.network.parameter_called(name):
            return Symbol(parameter)
        if name in self.network.plain:
            return Applied(Symbol(name), variables(self.network.plain[name].scope))
        return Variable(name) if name in self.network.states else Word(name)

    def _call(self, call: Call) -> Formula:
        name, items = call.name, call.items
        if self.evaluator.is_product(call):
            return self._product(nodes.Product(call.at, (Name(call.at, name), items[0]), ("",)))
        if name in PROBABILITY:
            return Probability(self.events(items), self.events(call.given))
        if name in ELEMENTARY and len(items) == 1:
            return algebra.Function(name, self(items[0]))
        if name in ("⊥", "⊥̸", "I", "independent") and len(items) == 2:
            claim = related(self(items[0]), "⊥̸" if name == "⊥̸" else "⊥", self(items[1]))
            return related(claim, "|", Listed(self.events(call.given))) if call.given else claim
        if (
            name == "sum"
            and items[1:]
            and all(isinstance(i, Name) and i.name in self.network.states for i in items[1:])
        ):
            if not (isinstance(items[0], Name) and items[0].name in self.network.states):
                return summed(self.evaluator.variables(items[1:]), self(items[0]))
        head = Symbol(name) if name in self.network.plain else _HEADS.get(name, Word(name))
        inside = self.events(items) if name in ("do", "mpe", "partition") else self.each(items)
        if name == "mutual_information" and len(inside) == 2:
            inside = (related(inside[0], ";", inside[1]),)
        return Applied(head, inside, self.events(call.given), square=name == "E")

    def _product(self, node: nodes.Product) -> Formula:
        factors, kind = [self(node.operands[0])], Times if self.put_in else algebra.Product
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            if sign == "/":
                factors = [Quotient(kind(tuple(factors)) if factors[1:] else factors[0], self(operand))]
            else:
                factors.append(self(operand))
        return kind(tuple(factors)) if factors[1:] else factors[0]

    def _relation(self, node: nodes.Relation) -> Formula:
        left, right, *more = node.operands
        signs = tuple(_SIGNS.get(sign, sign) for sign in node.operators)
        states = self.network.states.get(left.name) if isinstance(left, Name) else None
        if states and not more and isinstance(left, Name):
            if isinstance(right, nodes.Set):
                return related(
                    Variable(left.name), signs[0], Listed(tuple(Word(state_text(i)) for i in right.items), "{}")
                )
            if (index := find_state(states, state_text(unbracketed(right)))) is not None:
                if signs == ("=",):
                    return finding(self.network, left.name, states[index])
                return related(Variable(left.name), signs[0], Word(states[index]))
        return Related(self.each(node.operands), signs)
