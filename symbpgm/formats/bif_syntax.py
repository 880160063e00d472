"""The blocks of a BIF file. Regular expressions take whole lines and tables, which a general parser is too slow for."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbpgm.errors import Error

_STRING = r'"[^"\n]*"'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_OPENING = re.compile(rf'\s*+(network|variable|probability)\b((?:[^{{}}";]++|{_STRING})*+)\{{', re.IGNORECASE)
# Braces nest once, around a list of states. A quote without its partner, in a property's free text, is a character.
_INSIDE = re.compile(rf'(?:[^{{}}"]++|{_STRING}|"|\{{(?:[^{{}}"]++|{_STRING}|")*+\}})*+')
# Free text up to a semicolon or, where that was left out, up to the line on which the next statement starts.
_PROPERTY = re.compile(
    rf'property\b(?:[^;"\n]++|{_STRING}|"|\n\s*+(?!\(|(?:property|type|table|default)\b))*+', re.IGNORECASE
)
_SPACE = re.compile(r"[\s;]*")
_NAMES = re.compile(r'"([^"\n]*)"|([^\s,"]+|")')


class Block(NamedTuple):
    keyword: str
    head: str  # between the keyword and the opening brace
    at: int
    start: int  # of what the braces hold
    end: int


def without_comments(text: str) -> str:
    """With blanks in the place of comments, so that positions stay as they are."""
    if "/" not in text or ("//" not in text and "/*" not in text):
        return text
    return _COMMENT.sub(_blanked, text)


def _blanked(match: re.Match[str]) -> str:
    if match[0].startswith("/*") and not match[0].endswith("*/", 2):
        raise Error("this comment is never closed with */", match.start())
    return match[0] if match[0][0] == '"' else " " * len(match[0])


def blocks(text: str) -> Iterator[Block]:
    position = 0
    while opening := _OPENING.match(text, position):
        keyword, start = opening[1].lower(), opening.end()
        end = text.find("}", start)
        if end < 0 or text.find("{", start, end) >= 0 or text.find('"', start, end) >= 0:
            end = _INSIDE.match(text, start).end()  # type: ignore[union-attr]
        if not text.startswith("}", end):
            raise Error(f"this {keyword} block is never closed with }}; is the file cut short?", opening.start(1))
        yield Block(keyword, opening[2].strip(), opening.start(1), start, end)
        position = end + 1 + text.startswith(";", end + 1)
    position = _SPACE.match(text, position).end()  # type: ignore[union-attr]
    if position < len(text):
        raise Error("expected a block such as `variable NAME { … }` or `probability ( … ) { … }`", position)


def statements(text: str, block: Block, form: re.Pattern[str], expected: str) -> Iterator[re.Match[str]]:
    """The statements of a block, which all have one form. Properties are passed over."""
    position = block.start
    while (position := _SPACE.match(text, position, block.end).end()) < block.end:  # type: ignore[union-attr]
        if match := form.match(text, position, block.end):
            yield match
        elif not (match := _PROPERTY.match(text, position, block.end)):
            raise Error(f"expected {expected}", position)
        position = match.end()


def names_in(text: str, count: int | None = None) -> list[str]:
    """Names apart by commas or blanks. Where only that gives `count` of them, blanks are part of the names."""
    if '"' in text:
        return [within or bare for within, bare in _NAMES.findall(text)]
    names = text.replace(",", " ").split()
    if count is not None and len(names) > count == text.count(",") + 1:
        return [name.strip() for name in text.split(",")]
    return names
