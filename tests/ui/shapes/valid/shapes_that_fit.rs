use shapegrad::prelude::*;

fn main() {
    assert_eq!(Tensor::<shape![2, 6]>::zeros().reshape::<shape![3, 4]>().sizes(), [3, 4]);
}
