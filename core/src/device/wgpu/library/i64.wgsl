// What kernels that also take floats need of integers.

alias T = Long;

fn is_nan(x: T) -> bool { return false; }
fn less(a: T, b: T) -> bool { return long_signed_below(a, b); }
fn plus(a: T, b: T) -> T { return long_add(a, b); }
fn lowest() -> T { return LONG_TOP; }
fn highest() -> T { return ~LONG_TOP; }
