//! An op or more of each family, all on one type of input, so that a test can try them all on awkward tensors.

use shapegrad::prelude::*;
use shapegrad::shape::Window;
use shapegrad::{Attend, Interpolation, Rotary};

pub type Input = Tensor<(Dyn, Dyn, Dyn, Dyn)>;

/// No machine has this many bytes, and no loop gets through this many rounds.
pub const VAST: usize = 1 << 55;

pub struct Op {
    pub name: &'static str,
    /// Each of its other operands repeats the scalar.
    pub run: fn(&Input, &Scalar) -> Vector,
    /// What its result holds, if it has elements when the input has none and the scalar is 1.
    pub of_nothing: f32,
    /// Words from the message with which it may refuse an empty axis.
    pub refusal: Option<&'static str>,
}

macro_rules! ops {
    ($x:ident, $w:ident, $sizes:pat => $($name:ident $(= $of_nothing:expr)? $(, unless $refusal:literal)? => $body:expr;)*) => {
        [$(Op {
            name: stringify!($name),
            #[allow(unused_variables)]
            run: |$x, $w| {
                let $sizes = $x.sizes().map(Dyn);
                let result = $body;
                result.reshape_with(Dyn(result.numel()))
            },
            of_nothing: [$($of_nothing,)? 0.0][0],
            refusal: [$(Some($refusal),)? None][0],
        }),*]
    };
}

type Vector = Tensor<(Dyn,)>;
type Matrix = Tensor<(Dyn, Dyn)>;

fn vector(w: &Scalar, len: Dyn) -> Vector {
    w.expand_with(len)
}

fn matrix(w: &Scalar, rows: Dyn, columns: Dyn) -> Matrix {
    w.expand_with((rows, columns))
}

fn filters(w: &Scalar, first: Dyn, second: Dyn) -> Tensor<shape![Dyn, Dyn, 2, 2]> {
    w.expand_with((first, second))
}

fn zeros<S: Shape>(sizes: impl shapegrad::shape::Sizes) -> Tensor<S, u32>
where
    (): shapegrad::shape::Expand<S>,
{
    Tensor::new(0_u32).expand_with(sizes)
}

/// Lower triangles of ones, which every factorisation takes.
fn triangles(x: &Input) -> Input {
    (x * 0.0 + 1.0).tril(0)
}

pub static OPS: &[Op] = &ops! { x, w, [n, c, h, len] =>
    pointwise => (x * w).tanh() + x;
    integers => (x.cast::<i32>() / 3).cast::<f32>();
    halves => x.cast::<shapegrad::bf16>().square().cast::<f32>();
    masks => x.where_(&!x.lt(0.0), w);
    permute => x.permute::<3, 1, 0, 2>().contiguous();
    narrow => x.narrow_with::<2, _>(h.0 / 2, Dyn(h.0 / 2)) * w;
    concat => (x, x).concat::<1>();
    stack => [x, x].stack::<2>();
    pad = 7.0 => x.pad_with::<2>(1, 2, 7.0);
    pad_replicate, unless "needs 1 or more" => x.pad_replicate::<3, 1, 1>();
    flip => x.flip::<1>().roll::<3>(1);
    repeat => x.repeat::<2, 3>();
    tril => x.tril(0);
    diag_embed => x.diag_embed();
    index_select, unless "out of range" => x.index_select::<1>(&zeros::<(Dyn,)>(Dyn(3)));
    gather => x.gather::<2>(&zeros::<(Dyn, Dyn, Dyn, Dyn)>((n, c, h, len)));
    scatter_add => x.scatter_add::<2>(&zeros::<(Dyn, Dyn, Dyn, Dyn)>((n, c, h, len)), x);
    one_hot => (x * 0.0).cast::<u32>().one_hot_with(len).cast::<f32>();
    sum => x.sum_axes::<axes![0, 2]>();
    mean = f32::NAN => x.mean_axis::<3>();
    prod = 1.0 => x.prod_axis::<1>();
    max, unless "no elements" => x.max_axis::<1>();
    logsumexp = f32::NEG_INFINITY => x.logsumexp_axis::<2>();
    all = 1.0 => x.all_axis::<3>().cast::<f32>();
    cumsum => x.cumsum::<1>();
    argmax, unless "no elements" => x.max_with_indices::<2>().0;
    sort => x.sort::<1>().0;
    categorical, unless "no elements" => x.categorical(&mut Rng::new(0)).cast::<f32>();
    softmax => x.softmax::<1>() * x.log_softmax::<3>();
    dropout => x.dropout(0.5, &mut Rng::new(0)) + x.randn_like(&mut Rng::new(0));
    matmul => x.matmul(&x.t());
    linear = 1.0 => x.linear(&matrix(w, Dyn(3), len), Some(&vector(w, Dyn(3))));
    conv = 1.0 => x.conv2d(&filters(w, Dyn(3), c), Some(&vector(w, Dyn(3))), Window::<2, 1, 1>);
    conv_transpose = 1.0, unless "leaves no output" =>
        x.conv_transpose2d(&filters(w, c, Dyn(3)), Some(&vector(w, Dyn(3))), Window::<2, 2>);
    max_pool = f32::NEG_INFINITY => x.max_pool2d_with(Window::<2, 1, 1>);
    avg_pool => x.avg_pool2d_with(Window::<2, 1, 1>, false);
    adaptive_pool, unless "cannot resize" => x.adaptive_max_pool2d::<3, 1>() + x.adaptive_avg_pool2d::<3, 1>();
    upsample, unless "cannot resize" => x.upsample::<2>(Interpolation::Bilinear);
    layer_norm => x.layer_norm(Some(&vector(w, len)), Some(&vector(w, len)), 1e-5);
    group_norm => x.group_norm_with(1, Some(&vector(w, c)), None, 1e-5);
    batch_norm => x.batch_norm(&vector(w, c), &vector(w, c), Some(&vector(w, c)), None, 1e-5);
    batch_norm_train => {
        let [mut mean, mut variance] = [(); 2].map(|()| vector(w, c).detach());
        x.batch_norm_train(&mut mean, &mut variance, Some(&vector(w, c)), Some(&vector(w, c)), 0.1, 1e-5)
    };
    attention => x.masked_attention(x, x, &matrix(w, h, h), Attend::CAUSAL);
    rotary => x.rotary(Rotary::HALVES, 1);
    gru => {
        let (steps, state) = (x.flatten_axes::<0, 1>().reshape_with::<(Dyn, Dyn, Dyn)>((Dyn(n.0 * c.0), h, len)), Dyn(n.0 * c.0));
        let (weight, bias) = (w.expand_with(len), w.expand_with(len));
        steps.gru::<Dyn>(&matrix(w, state, len), &weight, &weight, Some(&bias), None).0
    };
    mse = f32::NAN => x.mse(&(x * w).detach().flip::<0>());
    cross_entropy = f32::NAN, unless "out of range" => x.cross_entropy(&zeros::<(Dyn, Dyn, Dyn)>((n, c, h)));
    cholesky, unless "differ" => (x * 0.0 + 1.0).triu(0).tril(0).cholesky();
    solve, unless "differ" => triangles(x).solve(x);
    det = 1.0, unless "differ" => triangles(x).det();
};

/// One value, repeated to these sizes by a view.
pub fn repeated(value: f32, sizes: [usize; 4]) -> Input {
    Tensor::new(value).expand_with(<(_, _, _, _)>::from(sizes.map(Dyn)))
}

pub fn is_about_size(message: &str) -> bool {
    ["out of memory", "its size overflows", "too long for u32", "too large to pool"]
        .iter()
        .any(|words| message.contains(words))
}
