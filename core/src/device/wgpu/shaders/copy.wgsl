// Kernels that only move elements.

struct Parameters {
    grid: Grid,
    extent: Extent,
    operands: array<Operand, 4>,
}

fn copy(i: u32) { store(i, load(0u, i)); }

fn choose(i: u32) { store(i, select(load(0u, i), load(2u, i), load(1u, i).x == 0u)); }
