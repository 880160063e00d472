"""Helper variables, which split a large table into small ones. Users never see them."""

_MARK = "\0"  # no name that a user gives can hold it


def helper_name(owner: str, number: int, deterministic: bool) -> str:
    return f"{_MARK}{'=' if deterministic else '~'}{owner}:{number}"


def is_helper(variable: str) -> bool:
    return variable.startswith(_MARK)


def is_gate(variable: str) -> bool:
    """Whether it is a helper whose state follows from its inputs, which come before it in its gate's scope."""
    return variable.startswith(_MARK + "=")
