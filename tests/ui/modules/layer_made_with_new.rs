use shapegrad::prelude::*;

fn main() {
    let _layer = Linear::<4, 8>::new();
}
