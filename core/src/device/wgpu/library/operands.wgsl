// Arrays whose strides are known at run time. `Parameters` has an `extent` and `operands`.

// The sizes that a kernel runs over. There is at least one axis.
struct Extent {
    rank: u32,
    sizes: array<vec4<u32>, 2>,
}

// An element type. Integers have no exponent.
struct Format {
    bytes: u32,
    exponent_bits: u32,
    is_signed: u32,
    is_bool: u32,
}

struct Operand {
    // Its one element, if it is in no buffer.
    constant: Long,
    is_constant: u32,
    offset: u32,
    format: Format,
    strides: array<vec4<u32>, 2>,
}

// Where in its buffer an operand has the element that comes `flat`-th.
fn place(operand: u32, flat: u32) -> u32 {
    var at = p.operands[operand].offset;
    var rest = flat;
    for (var axis = p.extent.rank - 1u; axis > 0u; axis--) {
        let size = p.extent.sizes[axis / 4u][axis % 4u];
        at += rest % size * p.operands[operand].strides[axis / 4u][axis % 4u];
        rest /= size;
    }
    return at + rest * p.operands[operand].strides[0].x;
}
