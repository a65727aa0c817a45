use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![4, 3]>::ones();
    println!("{}", x.sum_axis::<1>().item());
}
