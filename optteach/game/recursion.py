"""Deep recursion, as a game can last thousands of rounds: more than Python allows, or a thread's stack may hold."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from optteach.model.budget import Stopped

T = TypeVar("T")
Recursive: TypeAlias = Generator[Any, T, T]
"""A function that writes its recursive calls as `result = yield f(...)`."""

BORROWED_STACK = 32 << 10
"""The bytes that a kernel may take of its caller's stack. Python itself needs more than this to be left."""
OWN_STACK = 192 << 20
"""Only the part that is used takes memory. Windows allows a thread less than 256 MB."""

_stack_size = threading.Lock()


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


class DeepStack:
    """Calls a kernel that recurses, with at most `frame` bytes a level, on a stack that is sure to hold it."""

    def __init__(self, frame: int) -> None:
        self.frame = frame

    def call(self, depth: int, kernel: Callable[..., T], *arguments: Any) -> T:
        if depth * self.frame <= BORROWED_STACK:
            return kernel(*arguments)
        if depth * self.frame > OWN_STACK // 2:
            raise Stopped("depth limit")
        return self._thread.submit(kernel, *arguments).result()

    @cached_property
    def _thread(self) -> ThreadPoolExecutor:
        """It ends when this object is collected."""
        pool = ThreadPoolExecutor(1)
        with _stack_size:
            before = threading.stack_size(OWN_STACK)
            try:
                pool.submit(int)  # starts the thread
            finally:
                threading.stack_size(before)
        return pool
