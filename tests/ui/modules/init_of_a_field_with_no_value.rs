use shapegrad::prelude::*;

#[derive(Module)]
struct Token {
    value: Param<shape![4]>,
}

fn main() {
    Token::init(&mut Rng::new(0));
}
