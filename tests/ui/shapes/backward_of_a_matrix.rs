use shapegrad::prelude::*;

fn main() {
    let w = Tensor::<shape![4, 3]>::ones().requires_grad();
    w.square().backward();
}
