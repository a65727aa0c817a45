enable wgpu_f64;

alias T = f64;
alias Bits = u64;
const FRACTION_BITS = 52u;
const BIAS = 1023;
const SIGN = 0x8000000000000000lu;
const FRACTION = 0x000ffffffffffffflu;
const INFINITE = 0x7ff0000000000000lu;
const PRECISION = 2;
const LN_2_HEAD = 0.6931471803691238;
const LN_2_TAIL = 1.9082149292705877e-10;

fn narrowed(long: Long) -> Bits { return (u64(long.y) << 32u) | u64(long.x); }
fn widened(own: Bits) -> Long { return Long(u32(own), u32(own >> 32u)); }
