"""Deep recursion, as a game can last thousands of rounds: more than Python allows, or a thread's stack may hold."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import Future
from typing import Any, TypeAlias, TypeVar

from optteach.model.budget import Stopped

T = TypeVar("T")
Recursive: TypeAlias = Generator[Any, T, T]
"""A function that writes its recursive calls as `result = yield f(...)`."""

BORROWED_STACK = 32 << 10
"""The bytes that a kernel may take of its caller's stack. Python itself needs more than this to be left."""
SPARE_STACK = 16 << 20
"""For the compiler, which may run first. Only the part that is used takes memory."""
MAX_STACK = 200 << 20
"""Windows allows a thread less than 256 MB."""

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


def with_stack(needed: int, kernel: Callable[..., T], *arguments: Any) -> T:
    """Call a kernel that may take this many bytes of stack, in a thread of its own unless they are few."""
    if needed <= BORROWED_STACK:
        return kernel(*arguments)
    if needed > MAX_STACK:
        raise Stopped("depth limit")
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(kernel(*arguments))
        except BaseException as error:
            outcome.set_exception(error)

    with _stack_size:
        before = threading.stack_size(SPARE_STACK + (needed >> 20 << 20))
        try:
            threading.Thread(target=work, daemon=True).start()
        finally:
            threading.stack_size(before)
    return outcome.result()
