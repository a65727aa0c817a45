//! Adapters that have less than this one. wgpu is asked for the lower limits, so it refuses whatever passes them.

use crate::{Flat, gpu, on_both};
use shapegrad::optim::clip_grad_norm;
use shapegrad::prelude::*;
use shapegrad::shape::Window;
use shapegrad_tests::{assert_close, in_own_process, panic_line, panic_message};

fn with_limits(limits: &str, body: impl FnOnce()) {
    in_own_process([("SHAPEGRAD_WGPU_LIMITS".to_owned(), limits.into())], body);
}

fn assert_like_cpu(body: impl Fn() -> Vec<f64>) {
    let [found, expected] = on_both(body);
    assert_close(&found, &expected, 1e-4);
}

macro_rules! refusals {
    ($($name:ident: $variable:literal = $value:literal => $message:literal;)*) => {$(
        #[test]
        fn $name() {
            in_own_process([("SHAPEGRAD_DEVICE", "cpu"), ($variable, $value)].map(|(name, value)| (name.to_owned(), value.into())), || {
                let message = Device::wgpu(0).unwrap_err().to_string();
                assert!(message.starts_with("wgpu:0: ") && message.contains($message), "{message}");
            });
        }
    )*};
}
refusals! {
    no_adapter: "WGPU_BACKEND" = "gl" => "wgpu finds no adapter";
    too_few_bindings: "SHAPEGRAD_WGPU_LIMITS" = "bindings=4" => "binds 4 storage buffers, and 8 are needed";
    too_few_threads: "SHAPEGRAD_WGPU_LIMITS" = "threads=32" => "have 32 threads, and 64 are needed";
    an_unknown_limit: "SHAPEGRAD_WGPU_LIMITS" = "no-f64,workgroups=0" => "has \"workgroups=0\"; it takes no-f64";
}

#[test]
fn without_f64_it_is_held_and_cast_but_not_computed() {
    with_limits("no-f64", || {
        let x = Tensor::new([0.1_f64, 3.0]);
        assert!(!gpu().has_f64() && x.to_vec() == [0.1, 3.0] && x.cast::<f32>().to_vec() == [0.1, 3.0]);
        let cause = "wgpu:0: this adapter cannot compute in f64; `cast` the tensor to f32, or move it to the CPU";
        assert_eq!(panic_message(|| x.exp()), format!("exp: {cause}"));
        assert_eq!(panic_message(|| x.cumsum::<0>()), format!("cumsum: {cause}"));
        assert_eq!(panic_line(|| x.sum()), (file!().to_owned(), line!()));
        gpu().synchronize().unwrap();
    });
}

#[test]
fn without_f64_a_huge_or_tiny_gradient_is_still_measured() {
    with_limits("no-f64", || {
        for size in [0.0, 1e-25, 1.0, 1e30, f32::INFINITY] {
            let [found, expected] = on_both(|| {
                let model = Linear::<2, 2>::init(&mut Rng::new(0));
                (model.forward(&Tensor::new([[3.0, -4.0]])) * size).sum().backward();
                let mut grads = model.take_grads();
                [(); 2].map(|()| clip_grad_norm(&model, &mut grads, 0.5).item())
            });
            let agree = |(a, b): (f64, f64)| a == b || (a / b - 1.0).abs() < 1e-6;
            assert!(found.into_iter().zip(expected).all(agree), "{found:?}, not {expected:?}");
        }
    });
}

#[test]
fn a_tensor_may_fill_a_buffer_but_no_more() {
    with_limits("buffer-mib=3", || {
        assert_eq!(Flat::<f32>::ones_with(Dyn(3 << 18)).unwrap().sum().item(), 786_432.0);
        assert!(Flat::<u8>::ones_with(Dyn(3 << 20)).unwrap().to_vec() == vec![1; 3 << 20]);
        let message = Flat::<f32>::ones_with(Dyn(1 << 20)).unwrap_err().to_string();
        assert!(message.ends_with("it needs 4.0 MiB, and the adapter allows 3.0 MiB for one tensor"), "{message}");
    });
}

#[test]
fn a_convolution_unfolds_as_many_images_as_a_buffer_holds() {
    with_limits("buffer-mib=1", || {
        assert_like_cpu(|| {
            let rng = &mut Rng::new(0);
            let x = Tensor::<shape![7, 3, 37, 37]>::randn(rng).requires_grad();
            let weight = Tensor::<shape![2, 3, 5, 5]>::randn(rng).requires_grad();
            let y = x.conv2d(&weight, None, Window::<5, 1, 2>);
            y.backward_with(&(y.randn_like(rng) * 0.01));
            let all: [shapegrad::AnyTensor; 3] = [y.into(), x.grad().unwrap().into(), weight.grad().unwrap().into()];
            all.iter().flat_map(|tensor| tensor.to_vec::<f64>()).collect()
        });
    });
}

#[differentiable(pointwise)]
fn mixture(a: f32, b: f32, c: f32, d: f32) -> f32 {
    (a * b).tanh() + c * c * d + a * d
}

#[test]
fn a_formula_may_have_more_arrays_than_there_are_bindings() {
    with_limits("bindings=8", || {
        assert_like_cpu(|| {
            let rng = &mut Rng::new(0);
            let [a, b, c] = [(); 3].map(|()| Tensor::<shape![5, 7]>::randn(rng).requires_grad());
            let d = Tensor::<shape![7]>::randn(rng).requires_grad();
            (&a, &b.detach(), &c, &d).map::<mixture>().square().sum().backward();
            let all = [a.grad().unwrap().to_vec(), c.grad().unwrap().to_vec(), d.grad().unwrap().to_vec()];
            all.concat().into_iter().map(f64::from).collect()
        });
    });
}

#[test]
fn a_deep_product_takes_several_launches() {
    let x = Tensor::<shape![2, 70_001], i64>::arange();
    let x = (x % 3).cast::<f32>();
    let y = x.linear(&x, Some(&Tensor::new([0.5, 0.25])));
    assert_eq!(y.to_vec(), [116_666.5, 46_666.25, 46_666.5, 116_669.25]);
}

#[test]
fn a_loop_that_the_driver_cuts_short_gives_no_wrong_answer() {
    match Tensor::<shape![1, 1, 300, 300]>::arange().max_pool2d::<300>().sum().to_device(&Device::CPU) {
        Ok(largest) => assert_eq!(largest.item(), 89_999.0),
        Err(error) => assert!(error.to_string().contains("llvmpipe cut a kernel short"), "{error}"),
    }
    gpu().synchronize().unwrap();
}
