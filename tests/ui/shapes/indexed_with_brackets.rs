use shapegrad::prelude::*;

fn main() {
    let x = Tensor::<shape![4, 3]>::ones();
    println!("{}", x[0]);
}
