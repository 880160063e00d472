"""Values and tables as plain text, as HTML and as data."""

from __future__ import annotations

import html
import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from symbpgm.algebra.closed_form import value_text
from symbpgm.algebra.decimals import DIGITS, rounded
from symbpgm.algebra.intervals import approximate
from symbpgm.algebra.values import Cell, Undefined, parameters_in
from symbpgm.errors import width

if TYPE_CHECKING:
    from symbpgm.algebra.factor import Factor

SHORT = 200  # rows, lines or items that a shortened text keeps
_SHORT_FORMULA = 4000  # characters


def decimal_of(value: Cell, digits: int = DIGITS) -> tuple[str, bool] | None:
    """A number's decimal and whether that is exact; None for a formula."""
    if isinstance(value, Undefined) or parameters_in(value):
        return None
    text, exact = rounded(approximate(value, 4 * digits + 64), digits)
    return text, exact and isinstance(value, Fraction)


def exact_text(value: Cell, shorten: bool = False) -> str:
    text = "undefined" if isinstance(value, Undefined) else value_text(value, shorten)
    if shorten and len(text) > _SHORT_FORMULA:
        return f"{text[: _SHORT_FORMULA // 4]} … ({len(text):,} characters)"
    return text


def _decimal_part(value: Cell, digits: int) -> str:
    decimal = None if isinstance(value, Fraction) and value.denominator == 1 else decimal_of(value, digits)
    return f"{'≈='[decimal[1]]} {decimal[0]}" if decimal else ""


def number_text(value: Cell, digits: int = DIGITS, shorten: bool = False) -> str:
    """As in `9/35 ≈ 0.2571`."""
    return f"{exact_text(value, shorten)} {_decimal_part(value, digits)}".rstrip()


def cut(items: Iterable[str], shorten: bool, count: int | None = None) -> list[str]:
    """The items, of which a shortened text keeps the first. Given their `count`, the others are never made."""
    if count is None:
        count = len(items := list(items))
    kept = list(itertools.islice(items, SHORT if shorten else None))
    return [*kept, f"… and {count - len(kept):,} more"] if len(kept) < count else kept


def columns(rows: Sequence[Sequence[str]]) -> str:
    """Rows of text in aligned columns."""
    widths = [max(map(width, column)) for column in itertools.zip_longest(*rows, fillvalue="")]
    lines = (
        "  ".join(cell + " " * (most - width(cell)) for cell, most in zip(row, widths, strict=False)) for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _rows(factor: Factor, digits: int, shorten: bool) -> list[list[str]]:
    shown = itertools.islice(factor.entries(), SHORT if shorten else None)
    rows = [[*states, exact_text(value, shorten), _decimal_part(value, digits)] for states, value in shown]
    return [*rows, ["…"]] if len(rows) < len(factor) else rows


def table_text(factor: Factor, digits: int = DIGITS, shorten: bool = False) -> str:
    rows = _rows(factor, digits, shorten)
    more = f" ({len(factor):,} rows)" if rows[-1] == ["…"] else ""
    return columns([factor.variables, *rows] if factor.variables else rows) + more


def table_html(factor: Factor) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(line("td", row) for row in _rows(factor, DIGITS, shorten=True))
    head = line("th", [*factor.variables, "", ""])
    return f'<table class="tex2jax_ignore mathjax_ignore"><thead>{head}</thead><tbody>{body}</tbody></table>'


def cell_json(cell: Cell, digits: int) -> dict[str, str | None]:
    decimal = decimal_of(cell, digits)
    return {"value": exact_text(cell), "decimal": decimal[0] if decimal else None}


def table_json(factor: Factor, digits: int) -> dict[str, Any]:
    rows = [{"states": list(states), **cell_json(cell, digits)} for states, cell in factor.entries()]
    return {"variables": list(factor.variables), "rows": rows}
