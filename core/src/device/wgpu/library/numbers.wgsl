// An element of an operand of floats, given what its buffer holds.
fn number(operand: u32, stored: T) -> T {
    return select(stored, float(narrowed(p.operands[operand].constant)), p.operands[operand].is_constant != 0u);
}
