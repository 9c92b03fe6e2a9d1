"""The compiled forms of the operations, in LLVM's terms. Their Python forms say what they do."""

import operator
from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

WORD = ir.IntType(64)

intrinsic = cast(Callable[[Callable[..., Any]], Any], extending.intrinsic)


@intrinsic
def popcount(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_context: Any, word: Any) -> Any:
    return types.int64(word), lambda c, builder, _s, args: builder.cttz(args[0], c.get_constant(types.boolean, False))


@intrinsic
def call(_context: Any, _arguments: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        slot, *values = (builder.extract_value(args[0], i) for i in range(7))
        address = builder.load(builder.inttoptr(slot, WORD.as_pointer()))
        return builder.call(builder.inttoptr(address, ir.FunctionType(WORD, [WORD] * 6).as_pointer()), values)

    return types.int64(types.UniTuple(types.int64, 7)), emit


class MaskType(types.Type):  # type: ignore[misc]
    def __init__(self, words: int) -> None:
        self.words = words
        super().__init__(f"Mask{words}")


@register_model(MaskType)
class _MaskModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, mask: MaskType) -> None:
        super().__init__(manager, mask, WORD if mask.words == 1 else ir.VectorType(WORD, mask.words))


def _element(masks: Any) -> MaskType:
    return MaskType(masks.dtype.size // 8)


def _address(context: Any, builder: Any, masks: Any, value: Any, index: Any) -> Any:
    data = value if isinstance(masks, types.CPointer) else context.make_array(masks)(context, builder, value).data
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(_element(masks)).as_pointer())


def _whole(builder: Any, mask: Any) -> Any:
    """The mask as one wide integer."""
    return builder.bitcast(mask, ir.IntType(64 * getattr(mask.type, "count", 1)))


def _words(builder: Any, mask: Any) -> list[Any]:
    if mask.type == WORD:
        return [mask]
    return [builder.extract_element(mask, WORD(i)) for i in range(mask.type.count)]


def _any(builder: Any, mask: Any) -> Any:
    if mask.type == WORD:
        return builder.icmp_unsigned("!=", mask, WORD(0))
    flags = builder.bitcast(builder.icmp_unsigned("!=", mask, mask.type(None)), ir.IntType(mask.type.count))
    return builder.icmp_unsigned("!=", flags, flags.type(0))


@intrinsic
def get(_context: Any, masks: Any, _index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, masks, *args), align=8)

    return _element(masks)(masks, types.int64), emit


@intrinsic
def put(_context: Any, masks: Any, _index: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, masks, *args[:2]), align=8)
        return context.get_dummy_value()

    return types.none(masks, types.int64, mask), emit


@intrinsic
def read(_context: Any, field: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(
            builder.bitcast(args[0], context.get_value_type(signature.return_type).as_pointer()), align=8
        )

    return MaskType(field.size // 8)(field), emit


@intrinsic
def write(_context: Any, field: Any, mask: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        builder.store(args[1], builder.bitcast(args[0], args[1].type.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(field, mask), emit


@intrinsic
def empty(_context: Any, like: Any) -> Any:
    return like(like), lambda _c, _b, _s, args: args[0].type(None)


@intrinsic
def only(_context: Any, like: Any, _position: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        word = builder.shl(WORD(1), builder.and_(args[1], WORD(63)))
        if like.words == 1:
            return word
        return builder.insert_element(args[0].type(None), word, builder.lshr(args[1], WORD(6)))

    return like(like, types.int64), emit


@intrinsic
def first(_context: Any, mask: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.trunc(builder.cttz(_whole(builder, args[0]), ir.IntType(1)(0)), WORD)

    return types.int64(mask), emit


@intrinsic
def count(_context: Any, mask: Any) -> Any:
    return types.int64(mask), lambda _c, builder, _s, args: builder.trunc(builder.ctpop(_whole(builder, args[0])), WORD)


@intrinsic
def digest(_context: Any, mask: Any, _seed: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        mixed = WORD(0)
        for word in (*reversed(_words(builder, args[0])), args[1], WORD(0)):
            mixed = builder.mul(builder.xor(mixed, word), WORD(0x2545F4914F6CDD1D))
            mixed = builder.xor(mixed, builder.lshr(mixed, WORD(29)))
        return builder.lshr(mixed, WORD(1))

    return types.int64(mask, types.int64), emit


def _define(python: Callable[..., Any], arity: int, emit: Callable[..., Any], result: Any = None) -> None:
    def unary(a: Any) -> Any:
        return (result or a) if isinstance(a, MaskType) else None

    def binary(a: Any, b: Any) -> Any:
        return unary(a) if a == b else None

    type_callable(python)(lambda _context: unary if arity == 1 else binary)
    lower_builtin(python, *[MaskType] * arity)(lambda _context, builder, _signature, args: emit(builder, *args))


for _and in (operator.and_, operator.iand):
    _define(_and, 2, lambda builder, a, b: builder.and_(a, b))
for _or in (operator.or_, operator.ior):
    _define(_or, 2, lambda builder, a, b: builder.or_(a, b))
_define(operator.invert, 1, lambda builder, a: builder.not_(a))
_define(bool, 1, _any, types.boolean)
_define(operator.not_, 1, lambda builder, a: builder.not_(_any(builder, a)), types.boolean)
_define(operator.eq, 2, lambda builder, a, b: builder.not_(_any(builder, builder.xor(a, b))), types.boolean)
