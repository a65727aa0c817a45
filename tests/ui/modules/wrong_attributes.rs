use shapegrad::prelude::*;

#[derive(Module)]
struct Net {
    #[module(ignore)]
    first: Linear<4, 4>,
    #[module(rename = "first")]
    second: Linear<4, 4>,
    #[module(rename = "p")]
    rate: f64,
}

#[derive(Module)]
enum Either {
    Small(Linear<4, 4>),
}

fn main() {}
