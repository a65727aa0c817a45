use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![2, 10]>::zeros();
    let _ = (&x, &x).concat_as::<1, shape::axis![21]>();
}
