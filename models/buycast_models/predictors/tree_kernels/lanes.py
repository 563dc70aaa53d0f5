"""The sweep's inner loop, in LLVM's portable vectors, because numba cannot keep an array in registers."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 256
_WORD = ir.IntType(32)
_BYTES, _WORDS = ir.VectorType(ir.IntType(8), LANES), ir.VectorType(_WORD, LANES // 4)


@intrinsic
def apply_rules(_: Any, states: Any, codes: Any, rules: Any, start: Any, stop: Any) -> Any:
    """For `LANES` rows at once, with no state above 254:

        states[:] = 0
        for column, code, old, new in rules[start:stop]:
            states[(states == old) & (codes[column] > code)] = new

    A rule is four 32-bit words, of which the last three hold their byte four times, to load faster.
    """

    def build(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        def data(argument: int, item: ir.Type) -> ir.Value:
            array = context.make_array(signature.args[argument])(context, builder, values[argument])
            return builder.bitcast(array.data, item.as_pointer())

        def in_every_lane(word: ir.Value) -> ir.Value:
            first = builder.insert_element(_WORDS(None), word, _WORD(0))
            return builder.bitcast(builder.shuffle_vector(first, first, _WORDS(None)), _BYTES)

        states, codes, rules = data(0, _BYTES), data(1, _BYTES), data(2, ir.ArrayType(_WORD, 4))
        register = cgutils.alloca_once_value(builder, _BYTES(None))
        with cgutils.for_range(builder, start=values[3], count=values[4]) as loop:
            column, *words = (builder.load(builder.gep(rules, [loop.index, _WORD(i)])) for i in range(4))
            code, old, new = map(in_every_lane, words)
            left = builder.icmp_unsigned("<=", builder.load(builder.gep(codes, [column]), align=1), code)
            state = builder.load(register)
            # Rows that go left read as 255, so each rule waits on the last for one comparison, not two.
            moves = builder.icmp_unsigned("==", builder.or_(state, builder.sext(left, _BYTES)), old)
            builder.store(builder.select(moves, new, state), register)
        builder.store(builder.load(register), states, align=1)

    return types.void(states, codes, rules, start, stop), build
