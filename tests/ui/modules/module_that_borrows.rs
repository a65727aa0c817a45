use shapegrad::prelude::*;

#[derive(Module)]
struct View<'a> {
    layer: &'a Linear<4, 4>,
}

fn main() {}
