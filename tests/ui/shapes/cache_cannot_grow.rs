use shapegrad::prelude::*;

fn main() {
    KvCache::<shape![4, 128, 16]>::new();
}
