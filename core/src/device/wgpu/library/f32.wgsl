alias T = f32;
alias Bits = u32;
const FRACTION_BITS = 23u;
const BIAS = 127;
const SIGN = 0x80000000u;
const FRACTION = 0x007fffffu;
const INFINITE = 0x7f800000u;
// The terms of each series grow with this.
const PRECISION = 1;
// The first is short enough that its product with any exponent is exact.
const LN_2_HEAD = 0.693115234375;
const LN_2_TAIL = 3.1946184945309417e-5;

fn narrowed(long: Long) -> Bits { return long.x; }
fn widened(own: Bits) -> Long { return Long(own, 0u); }
