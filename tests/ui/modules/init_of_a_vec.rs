use shapegrad::prelude::*;

#[derive(Module)]
struct Stack {
    layers: Vec<Linear<4, 4>>,
}

fn main() {
    Stack::init(&mut Rng::new(0));
}
