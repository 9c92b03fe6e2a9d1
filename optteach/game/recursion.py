"""Recursion that is deeper than Python allows, as a game can last thousands of rounds."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Recursive: TypeAlias = Generator[Any, T, T]
"""A function that writes its recursive calls as `result = yield f(...)`."""


def unrolled(call: Recursive[T]) -> T:
    """The result of such a call."""
    stack = [call]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as done:
            stack.pop()
            result = done.value
    return result  # type: ignore[no-any-return]
