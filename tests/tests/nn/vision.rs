//! Convolution and pooling layers, and the generic blocks that image models are built from.

use shapegrad::Interpolation;
use shapegrad::nn::{
    AdaptiveAvgPool2d, AdaptiveMaxPool2d, AvgPool1d, AvgPool2d, Conv1d, Conv2d, Conv2dOf, ConvTranspose2d, MaxPool1d,
    Relu, Upsample,
};
use shapegrad::nn::{Conv1dOf, ConvTranspose1d, ConvTranspose2dOf, Flatten, MaxPool2d};
use shapegrad::prelude::*;
use shapegrad::shape::{Halves, Strided, Window, axis};
use shapegrad_tests::assert_close;

dims!(Batch, Channels, Height, Width);

fn layout(model: &impl Module) -> Vec<String> {
    model.named_parameters().iter().map(|(name, value)| format!("{name} {:?}", value.sizes())).collect()
}

fn largest<S: Shape>(values: &Tensor<S>) -> f32 {
    values.to_vec().into_iter().fold(0.0, |largest, value| value.abs().max(largest))
}

#[test]
fn parameters_have_pytorchs_names_and_layouts() {
    let rng = &mut Rng::new(0);
    assert_eq!(layout(&Conv1d::<4, 6, 3>::init(rng)), ["weight [6, 4, 3]", "bias [6]"]);
    assert_eq!(layout(&Conv2d::<4, 6, 3, 1, 0, 1, 2>::init(rng).without_bias()), ["weight [6, 2, 3, 3]"]);
    assert_eq!(layout(&ConvTranspose1d::<4, 6, 3, 1, 0, 0, 2>::init(rng)), ["weight [4, 3, 3]", "bias [6]"]);
    assert_eq!(layout(&ConvTranspose2d::<4, 6, 2, 2>::init(rng)), ["weight [4, 6, 2, 2]", "bias [6]"]);
    type Tall = Conv2dOf<Const<4>, Const<6>, (Window<7, 1, 3>, Window<1, 1>)>;
    assert_eq!(layout(&Tall::init(rng)), ["weight [6, 4, 7, 1]", "bias [6]"]);
}

#[test]
fn parameters_start_within_pytorchs_bound() {
    let rng = &mut Rng::new(0);
    let (conv, transposed) = (Conv2d::<8, 200, 2, 1, 0, 1, 2>::init(rng), ConvTranspose2d::<8, 100, 2>::init(rng));
    for (found, bound) in [
        (largest(&conv.weight), 0.25),
        (largest(conv.bias.as_deref().unwrap()), 0.25),
        (largest(&transposed.weight), 0.05),
        (largest(transposed.bias.as_deref().unwrap()), 0.05),
    ] {
        assert!(0.9 * bound < found && found <= bound, "{found} for a bound of {bound}");
    }
}

#[test]
fn each_layer_is_its_op() {
    let rng = &mut Rng::new(0);
    let (signal, image) = (Tensor::<shape![2, 4, 9]>::randn(rng), Tensor::<shape![2, 4, 6, 5]>::randn(rng));
    let layer = Conv1d::<4, 6, 3, 2, 1, 2>::init(rng);
    let expected = signal.conv1d(&layer.weight, layer.bias.as_deref(), Window::<3, 2, 1, 2>);
    assert_eq!(layer.forward(&signal).to_array(), expected.to_array());

    let layer = Conv2d::<4, 6, 3, 2, 1, 1, 2>::init(rng);
    let expected = image.grouped_conv2d(&layer.weight, layer.bias.as_deref(), Window::<3, 2, 1>, Const::<2>);
    assert_eq!(layer.forward(&image).to_array(), expected.to_array());

    let layer = ConvTranspose1d::<4, 3, 4, 2, 1, 0, 1, 2>::init(rng);
    let expected = signal.conv_transpose1d(&layer.weight, layer.bias.as_deref(), Window::<4, 2, 1, 2>);
    assert_eq!(layer.forward(&signal).to_array(), expected.to_array());

    let layer = ConvTranspose2d::<4, 3, 3, 2, 1, 1>::init(rng);
    let expected =
        image.conv_transpose2d(&layer.weight, layer.bias.as_deref(), Window::<3, 2, 1>.output_padding::<1>());
    assert_eq!(layer.forward(&image).to_array(), expected.to_array());

    let chain = <(MaxPool1d<2>, AvgPool1d<3, 1, 1>)>::init(rng);
    let expected = signal.max_pool1d::<2>().avg_pool1d_with(Window::<3, 1, 1>, true);
    assert_eq!(chain.forward(&signal).to_array(), expected.to_array());

    let chain = <(Upsample<3>, AvgPool2d<2>, AdaptiveMaxPool2d<3, 2>)>::init(rng);
    let expected = image.upsample::<3>(Interpolation::Nearest).avg_pool2d::<2>().adaptive_max_pool2d::<3, 2>();
    assert_eq!(chain.forward(&image).to_array(), expected.to_array());
}

#[test]
fn channels_and_groups_can_be_named() {
    type Depthwise = Conv1dOf<Channels, Channels, Window<3, 1, 1>, Channels, f64>;
    let rng = &mut Rng::new(0);
    let layer = Depthwise::init_with(Channels(5), rng).unwrap();
    assert_eq!(layout(&layer), ["weight [5, 1, 3]", "bias [5]"]);
    let x = Tensor::<shape![2, Channels, 7], f64>::ones_with(Channels(5)).unwrap();
    let (y, sums) = (layer.forward(&x), layer.weight.sum_axis::<2>().to_vec());
    assert_eq!(y.sizes(), [2, 5, 7]);
    assert_close(&[y.at([1, 4, 3])], &[sums[4] + layer.bias.as_ref().unwrap().at([4])], 1e-12);

    let error = Conv1dOf::<Channels, Const<6>, Window<3, 1>, Const<2>>::init_with(Channels(5), rng).unwrap_err();
    assert_eq!(error.to_string(), "cannot split 5 input and 6 output channels into 2 groups");
}

#[test]
fn a_half_precision_layer_follows_its_original() {
    let rng = &mut Rng::new(0);
    let (layer, x) = (Conv2d::<3, 4, 3>::init(rng), Tensor::<shape![1, 3, 5, 5]>::randn(rng));
    let half: Conv2d<3, 4, 3, 1, 0, 1, 1, shapegrad::f16> = layer.convert();
    assert_close(&half.forward(&x.cast()).to_vec(), &layer.forward(&x).cast::<f64>().to_vec(), 4e-3);
}

#[test]
fn a_chain_learns_to_tell_rows_from_columns() {
    type Net = (Conv2d<1, 4, 3, 1, 1>, Relu, MaxPool2d<2>, AdaptiveAvgPool2d<1>, Flatten, Linear<4, 2>);
    #[differentiable]
    fn loss(net: &Net, x: &Tensor<shape![2, 1, 4, 4]>, y: &Tensor<shape![2], u32>) -> Scalar {
        net.forward(x).cross_entropy(y)
    }
    let (x, y) =
        (Tensor::new([[[[0.0, 1.0, 0.0, 1.0]; 4]], [[[0.0; 4], [1.0; 4], [0.0; 4], [1.0; 4]]]]), Tensor::new([0, 1]));
    let (mut net, mut adam) = (Net::init(&mut Rng::new(0)), Adam::new(0.05));
    assert!(loss(&net, &x, &y).item() > 0.5);
    for _ in 0..60 {
        let grads = loss::grad(&net, &x, &y);
        adam.step(&mut net, &grads);
    }
    assert!(loss(&net, &x, &y).item() < 0.05);
}

/// A ResNet block that halves its image, rounding up.
#[derive(Module)]
struct Down<const I: usize, const O: usize> {
    #[module(adjust = Conv2d::without_bias)]
    conv1: Conv2d<I, O, 3, 2, 1>,
    conv2: Conv2d<O, O, 3, 1, 1>,
    shortcut: Conv2d<I, O, 1, 2>,
}

#[differentiable]
impl<const I: usize, const O: usize> Down<I, O> {
    fn forward<B: Dim, H: Strided<2>, W: Strided<2>>(
        &self,
        x: &Tensor<shape![B, { I }, H, W]>,
    ) -> Tensor<shape![B, { O }, H::Out, W::Out]> {
        let h = self.conv1.forward(x).relu();
        (self.conv2.forward(&h) + self.shortcut.forward(x)).relu()
    }
}

/// One level of a U-Net: down, through a middle layer, up, and joined with what came in.
#[derive(Module)]
struct Level<C: Dim> {
    middle: Conv2dOf<C, C, Window<3, 1, 1>>,
    up: ConvTranspose2dOf<C, C, Window<2, 2>>,
    merge: Conv2dOf<axis![2 * C], C, Window<3, 1, 1>>,
}

#[differentiable]
impl<C: Dim> Level<C> {
    fn forward<B: Dim, H: Halves, W: Halves>(&self, x: &Tensor<shape![B, C, H, W]>) -> Tensor<shape![B, C, H, W]> {
        let low = self.middle.forward(&x.max_pool2d::<2>()).relu();
        self.merge.forward(&(x, self.up.forward(&low)).concat_as::<1, axis![2 * C]>())
    }
}

/// Asserts that the tape, on named sizes, left the gradients that derived code found on fixed ones.
fn assert_same_gradients<M: Module + Differentiable>(model: &M, derived: &M::Gradient) {
    for ((name, taped), (_, derived)) in model.named_grads(&model.take_grads()).iter().zip(model.named_grads(derived)) {
        assert!(taped.to_vec::<f64>().iter().any(|&value| value != 0.0), "{name} has no gradient");
        assert_close(&taped.to_vec::<f64>(), &derived.to_vec::<f64>(), 1e-5);
    }
}

#[test]
fn a_generic_resnet_block_serves_fixed_and_named_sizes() {
    #[differentiable]
    fn loss(block: &Down<3, 5>, x: &Tensor<shape![2, 3, 7, 4]>) -> Scalar {
        let y: Tensor<shape![2, 5, 4, 2]> = block.forward(x);
        y.square().sum()
    }
    let rng = &mut Rng::new(0);
    let (block, x) = (Down::<3, 5>::init(rng), Tensor::randn(rng));
    let grads = loss::grad(&block, &x);
    let y = block.forward(&x.fit::<shape![Batch, 3, Height, Width]>());
    assert_eq!(y.sizes(), [2, 5, 4, 2]);
    y.square().sum().backward();
    assert_same_gradients(&block, &grads);
}

#[test]
fn a_generic_u_net_level_serves_fixed_and_named_sizes() {
    #[differentiable]
    fn loss(level: &Level<Const<3>>, x: &Tensor<shape![2, 3, 6, 4]>) -> Scalar {
        level.forward(x).mse(x)
    }
    let rng = &mut Rng::new(0);
    let (level, x) = (Level::init(rng), Tensor::randn(rng));
    let grads = loss::grad(&level, &x);
    let x = x.fit::<shape![Batch, 3, Height, Width]>();
    level.forward(&x).mse(&x).backward();
    assert_same_gradients(&level, &grads);

    let odd = Tensor::<shape![1, 3, Height, 4]>::zeros_with(Height(5)).unwrap();
    let message = shapegrad_tests::panic_message(|| level.forward(&odd));
    assert!(message.contains("[1, 3, 5, 4]") && message.contains("[1, 3, 4, 4]"), "{message}");
}
