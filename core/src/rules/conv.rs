//! Convolution and its transpose.
//!
//! The sum of `output * conv(input, weight)` is linear in each of its three tensors. Its gradient with respect to any
//! one is a kernel of the other two, so the three kernels are each other's derivatives.

use super::window::{Sliding, with_rank};
use crate::Result;
use crate::device::{Array, Convolution, Dims, Role, Sweep, kernels};
use crate::graph::{AnyTensor, Call, Form, Keeps, Op, Parts, Saved, Wanted, accumulate};
use crate::shape::WindowSpec;

/// `[N, C, ..]` with a weight `[O, C / groups, ..]` gives `[N, O, ..]`.
#[track_caller]
pub(crate) fn conv(
    sliding: Sliding,
    x: &AnyTensor,
    weight: &AnyTensor,
    bias: Option<&AnyTensor>,
    groups: usize,
) -> Call {
    let fits = weight.dims()[1].checked_mul(groups) == Some(x.dims()[1]);
    let sizes = convolution(sliding.name, [x, weight], groups, fits)(sliding.over(x.dims()));
    Conv { sizes, rank: x.rank(), operands: [Role::Input, Role::Weight], result: Role::Output }.call(
        sliding.name,
        x,
        weight,
        bias,
    )
}

/// `[N, C, ..]` with a weight `[C, O / groups, ..]` gives `[N, O, ..]`.
#[track_caller]
pub(crate) fn conv_transpose(
    sliding: Sliding,
    x: &AnyTensor,
    weight: &AnyTensor,
    bias: Option<&AnyTensor>,
    groups: usize,
) -> Call {
    let fits = weight.dims()[0] == x.dims()[1] && weight.dims()[1].checked_mul(groups).is_some();
    let sizes = convolution(sliding.name, [x, weight], groups, fits)(sliding.under(x.dims()));
    Conv { sizes, rank: x.rank(), operands: [Role::Output, Role::Weight], result: Role::Input }.call(
        sliding.name,
        x,
        weight,
        bias,
    )
}

/// The convolution that has this weight, given its axes. `fits` says whether the channels of `x` are those it needs.
#[track_caller]
fn convolution(
    name: &str,
    [x, weight]: [&AnyTensor; 2],
    groups: usize,
    fits: bool,
) -> impl Fn([Sweep; 2]) -> Convolution {
    let (x, weight) = (*x.dims(), *weight.dims());
    if groups == 0 || !fits || !weight[0].is_multiple_of(groups) {
        let split = if groups == 1 { String::new() } else { format!(" in {groups} groups") };
        panic!("{name}: the channels of shape {x:?} do not fit a weight of shape {weight:?}{split}");
    }
    move |axes| Convolution { batch: x[0], groups, inputs: weight[1], outputs: weight[0] / groups, axes }
}

/// One of the three kernels, plus a bias on each channel if there is a third operand.
#[derive(Clone, Copy)]
struct Conv {
    sizes: Convolution,
    rank: usize,
    operands: [Role; 2],
    result: Role,
}

impl Conv {
    #[track_caller]
    fn call(self, name: &'static str, left: &AnyTensor, right: &AnyTensor, bias: Option<&AnyTensor>) -> Call {
        if let Some(bias) = bias.filter(|bias| bias.dims()[0] != self.dims()[1]) {
            panic!("{name}: a bias of shape {:?} does not fit an output of shape {:?}", bias.dims(), self.dims());
        }
        Call::new(name, self, [left, right].into_iter().chain(bias))
    }

    fn dims(&self) -> Dims {
        with_rank(self.sizes.sizes(self.result), self.rank)
    }

    /// The sizes at which a bias broadcasts against the result.
    fn bias_dims(&self) -> Dims {
        Dims::filled(self.rank - 1, 1).with(0, self.dims()[1])
    }
}

impl Op for Conv {
    fn form(&self) -> Form {
        if self.operands[1] != Role::Weight {
            return Form::Opaque;
        }
        let transposed = self.result == Role::Input;
        let window = |&Sweep { input, output, kernel, stride, padding, dilation }| {
            let reach = output.saturating_sub(1) * stride + (kernel - 1) * dilation + 1;
            let output_padding = if transposed { (input + 2 * padding).saturating_sub(reach) } else { 0 };
            WindowSpec { kernel, stride, padding, dilation, ceil_mode: false, output_padding }
        };
        let windows = self.sizes.axes[4 - self.rank..].iter().map(window).collect();
        Form::Conv { transposed, groups: self.sizes.groups, windows }
    }

    fn run(&self, inputs: &[&Array]) -> Result<Array> {
        let in_order = self.operands[0] < self.operands[1];
        let operands = if in_order { [inputs[0], inputs[1]] } else { [inputs[1], inputs[0]] };
        kernels::convolve(&self.sizes, self.result, operands, inputs.get(2).copied())?.into_reshaped(self.dims())
    }

    fn keeps(&self, wanted: Wanted) -> Keeps {
        Keeps { inputs: Wanted::from_flags([wanted.has(1), wanted.has(0)]), output: false }
    }

    fn pull(&self, saved: &Saved, cotangent: AnyTensor, wanted: Wanted) -> Parts {
        wanted.each(saved.inputs.len(), |side| {
            if side == 2 {
                return cotangent.clone().sum_to(&self.bias_dims()).reshape([self.dims()[1]]);
            }
            let gradient =
                Conv { operands: [self.result, self.operands[1 - side]], result: self.operands[side], ..*self };
            gradient.call("conv_gradient", &cotangent, saved.input(1 - side), None).run()
        })
    }

    fn push(&self, saved: &Saved, tangents: &[Option<AnyTensor>]) -> Option<AnyTensor> {
        let again = |left, right| self.call("conv_tangent", left, right, None).run();
        let terms = [
            tangents[0].as_ref().map(|left| again(left, saved.input(1))),
            tangents[1].as_ref().map(|right| again(saved.input(0), right)),
            tangents.get(2).and_then(Option::as_ref).map(|bias| bias.reshape(self.bias_dims()).expand(self.dims())),
        ];
        let mut sum = None;
        terms.into_iter().flatten().for_each(|term| accumulate(&mut sum, term));
        sum
    }
}
