//! Matrix products. They are linear in each operand, so every derivative is another product.

use crate::Result;
use crate::device::{Array, Dims, kernels};
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Parts, Saved, Wanted, accumulate};

/// NumPy's `left @ right`: leading axes broadcast, and a vector loses its axis.
#[track_caller]
pub(crate) fn matmul(left: &AnyTensor, right: &AnyTensor) -> Call {
    let product = Product::new("matmul", left.dims(), right.dims(), [false, false]);
    Call::new("matmul", product, [left, right])
}

/// `x @ weight.t() + bias`, with the bias added as each tile of the product is written.
#[track_caller]
pub(crate) fn affine(x: &AnyTensor, weight: &AnyTensor, bias: Option<&AnyTensor>) -> Call {
    let product = Product::new("linear", x.dims(), weight.dims(), [false, true]);
    if let Some(bias) = bias.map(AnyTensor::dims).filter(|bias| ***bias != weight.dims()[..1]) {
        panic!("linear: a weight of shape {:?} does not fit a bias of shape {bias:?}", weight.dims());
    }
    Call::new("linear", product, [x, weight].into_iter().chain(bias))
}

impl AnyTensor {
    #[track_caller]
    pub(crate) fn matmul(&self, right: &AnyTensor) -> AnyTensor {
        matmul(self, right).run()
    }
}

/// A product of two operands, either of which may be read transposed, plus a bias if there is a third.
#[derive(Clone)]
struct Product {
    transposed: [bool; 2],
    /// The sizes of the result, if the operands are two matrices.
    sizes: [usize; 2],
    /// Otherwise, how they are seen as stacks of matrices.
    stacks: Option<Box<Stacks>>,
}

#[derive(Clone)]
struct Stacks {
    /// The sizes of each operand, as given and as a stack of matrices.
    given: [Dims; 2],
    stacked: [Dims; 2],
    /// The sizes of the result as a stack of matrices, and as returned.
    stacked_result: Dims,
    result: Dims,
}

/// A stack's leading axes, and the rows and columns of each matrix as it is read.
fn matrices(dims: &Dims, transposed: bool) -> (&[usize], usize, usize) {
    let (batch, &[rows, columns]) = dims.split_last_chunk().expect("a stack of matrices has two axes or more");
    if transposed { (batch, columns, rows) } else { (batch, rows, columns) }
}

impl Product {
    #[inline]
    #[track_caller]
    fn new(name: &str, left: &Dims, right: &Dims, transposed: [bool; 2]) -> Product {
        if (left.len(), right.len()) == (2, 2) {
            let ((_, rows, depth), (_, right_depth, columns)) =
                (matrices(left, transposed[0]), matrices(right, transposed[1]));
            if depth == right_depth {
                return Product { transposed, sizes: [rows, columns], stacks: None };
            }
        }
        Product { transposed, sizes: [0; 2], stacks: Some(Box::new(Stacks::new(name, left, right, transposed))) }
    }

    /// One operand's gradient, from the cotangent and the other operand as matrices or stacks of them.
    fn gradient(&self, side: usize, cotangent: &AnyTensor, other: &AnyTensor) -> AnyTensor {
        let flipped = self.transposed[1 - side];
        match (side, self.transposed[side]) {
            (0, false) => product(cotangent, other, [false, !flipped]),
            (0, true) => product(other, cotangent, [flipped, true]),
            (_, false) => product(other, cotangent, [!flipped, false]),
            (_, true) => product(cotangent, other, [true, flipped]),
        }
    }
}

impl Stacks {
    #[track_caller]
    fn new(name: &str, &left: &Dims, &right: &Dims, transposed: [bool; 2]) -> Stacks {
        let mut stacked = [
            if left.len() == 1 { left.inserted(0, 1) } else { left },
            if right.len() == 1 { right.inserted(1, 1) } else { right },
        ];
        let (left_batch, rows, depth) = matrices(&stacked[0], transposed[0]);
        let (right_batch, right_depth, columns) = matrices(&stacked[1], transposed[1]);
        let Some(batch) = Dims::broadcast(left_batch, right_batch).filter(|_| depth == right_depth) else {
            let how = if transposed[1] { "the transpose of " } else { "" };
            panic!("{name}: cannot multiply shape {left:?} by {how}shape {right:?}")
        };
        let own_axes = [(left.len() > 1).then_some(rows), (right.len() > 1).then_some(columns)];
        let result = batch.iter().copied().chain(own_axes.into_iter().flatten()).collect();
        let mut stacked_result = batch.iter().copied().chain([rows, columns]).collect();
        // Against a single matrix, the whole stack is one tall product, and so is the gradient of that matrix.
        if right_batch.is_empty() && !transposed[0] {
            let rows = batch.count() * rows;
            (stacked[0], stacked_result) = ([rows, depth].into(), [rows, columns].into());
        }
        Stacks { given: [left, right], stacked, stacked_result, result }
    }
}

fn product(left: &AnyTensor, right: &AnyTensor, transposed: [bool; 2]) -> AnyTensor {
    Call::now("matmul", Product::new("matmul", left.dims(), right.dims(), transposed), [left, right])
}

impl Op for Product {
    fn form(&self) -> Form {
        Form::Product { transposed: self.transposed }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let Some(stacks) = &self.stacks else {
            return kernels::matrix_product([inputs[0], inputs[1]], self.transposed, inputs.get(2).copied());
        };
        let operand = |side: usize| -> Result<Array> {
            let stack = inputs[side].reshaped(stacks.stacked[side])?;
            Ok(if self.transposed[side] { stack.transposed() } else { stack })
        };
        let batch = matrices(&stacks.stacked_result, false).0.into();
        kernels::matmul(&operand(0)?, &operand(1)?, inputs.get(2).copied(), batch)?.into_reshaped(stacks.result)
    }

    fn takes_halves_on_gpu(&self) -> bool {
        true
    }

    fn keeps(&self, wanted: Wanted) -> Keeps {
        Keeps { inputs: Wanted::from_flags([wanted.has(1), wanted.has(0)]), output: false }
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        let stacks = self.stacks.as_deref();
        let cotangent = if let Some(stacks) = stacks { cotangent.reshape(stacks.stacked_result) } else { cotangent };
        wanted.each(saved.inputs.len(), |side| match (side, stacks) {
            (2, _) => cotangent.clone().sum_to(&[cotangent.dims()[cotangent.rank() - 1]].into()),
            (_, None) => self.gradient(side, &cotangent, saved.input(1 - side)),
            (_, Some(Stacks { given, stacked, .. })) => {
                let other = saved.input(1 - side).reshape(stacked[1 - side]);
                self.gradient(side, &cotangent, &other).sum_to(&stacked[side]).reshape(given[side])
            }
        })
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let again = |left, right| Call::new("matmul", self.clone(), [left, right]).run();
        let result = self.stacks.as_ref().map_or(self.sizes.into(), |stacks| stacks.result);
        let terms = [
            tangents[0].as_ref().map(|left| again(left, saved.input(1))),
            tangents[1].as_ref().map(|right| again(saved.input(0), right)),
            tangents.get(2).and_then(Option::as_ref).map(|bias| bias.expand(result)),
        ];
        let mut sum = None;
        terms.into_iter().flatten().for_each(|term| accumulate(&mut sum, term));
        sum
    }
}
