use shapegrad::prelude::*;

fn main() {
    nn::KvCache::<shape![4, 128, 16]>::new();
}
