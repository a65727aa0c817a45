use shapegrad::prelude::*;

fn takes(_: nn::Conv2d<4, 4, 3, 1, 0, 1, 0>) {}

fn main() {}
