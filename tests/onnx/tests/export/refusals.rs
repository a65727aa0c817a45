//! Functions that no ONNX graph can stand for.

use super::*;
use shapegrad::grad;
use std::cell::{Cell, RefCell};

type Rows = Tensor<shape![Batch, 4]>;

#[test]
fn an_op_with_no_form_is_named_with_its_line() {
    let (function, place) = (|x: &Rows| x.categorical(&mut Rng::new(0)), here("categorical"));
    refused(Export::new(), &example(), function, &[&place, "has no ONNX form"]);
}

#[test]
fn an_op_with_no_form_is_no_obstacle_if_nothing_uses_it() {
    let function = |x: &Rows| (x.categorical(&mut Rng::new(0)), x.relu()).1;
    Export::new().save(fresh_path(), &example(), function).unwrap();
}

#[test]
fn a_gradient_that_hides_its_choices_in_a_kernel_is_refused() {
    let pooled = |x: &Rows| x.unsqueeze::<1>().max_pool1d::<2>().sum();
    refused(Export::new().fix_all(), &example(), |x| grad(pooled, x), &["has no ONNX form"]);
}

#[test]
fn every_read_of_a_value_is_named_with_its_line() {
    type Read = fn(&Rows) -> f32;
    let reads: [(Read, String); 6] = [
        (|x| x.sum().item(), here("item")),
        (|x| x.to_vec()[0], here("to_vec")),
        (|x| x.values()[0], here("values")),
        (|x| x.at([0, 0]), here("at")),
        (|x| x.get([0, 0]).unwrap(), here("get")),
        (|x| f32::from(*x == x.relu()), here("==")),
    ];
    for (read, place) in reads {
        refused(Export::new().fix_all(), &example(), |x| x * read(x), &[&place, "cannot be recorded"]);
    }
    refused(Export::new(), &example(), |x| x * x.to_string().len() as f32, &["`printing`", "reads a value"]);
}

#[test]
fn training_mode_is_refused_and_changes_no_statistics() {
    let rng = &mut Rng::new(0);
    let (norm, dropout) = (nn::BatchNorm::<4>::init(rng), nn::Dropout::init(rng));
    let (function, place) = (|x: &Rows| norm.forward(x), here("batch_norm"));
    refused(Export::of(&norm), &example(), function, &[&place, "call `eval`"]);
    assert_eq!(norm.running_var.get().to_vec(), [1.0; 4]);
    let (function, place) = (|x: &Rows| dropout.forward(x), here("dropout"));
    refused(Export::of(&dropout), &example(), function, &[&place, "call `eval`"]);
}

#[test]
fn state_that_changes_between_calls_is_refused() {
    let (calls, rng, total) = (Cell::new(0.5), RefCell::new(Rng::new(0)), nn::Buffer::new(Scalar::zeros()));
    for export in [Export::new(), Export::new().fix_all()] {
        refused(export.clone(), &example(), |x| x * calls.replace(calls.get() + 1.0), &["`mul`", "in the traced runs"]);
        let noisy = |x: &Rows| x + Tensor::<shape![4]>::randn(&mut rng.borrow_mut());
        refused(export.clone(), &example(), noisy, &["`randn`", file!(), "draws random numbers"]);
        let rarely = |x: &Rows| if rng.borrow_mut().uniform() < 1e-9 { x.clone() } else { x.relu() };
        refused(export.clone(), &example(), rarely, &["`uniform`", file!(), "draws random numbers"]);
        let counted = |x: &Rows| x + Tensor::new([calls.replace(calls.get() + 1.0), 0.0, 0.0, 0.0]);
        refused(export.clone(), &example(), counted, &["`add`", "differs between the traced runs"]);
        refused(export, &example(), |x| (total.set(&x.sum()), total.get()).1, &["`set`", "changes a buffer"]);
    }
}

#[test]
fn work_on_another_thread_does_not_pass_for_a_constant() {
    let elsewhere = |x: &Rows| std::thread::scope(|scope| scope.spawn(|| x.exp()).join().unwrap());
    refused(Export::new().fix_all(), &example(), elsewhere, &["the output `output`", "in the traced runs"]);
}

#[test]
fn a_size_with_too_few_values_is_given_no_formula() {
    let image = Tensor::<shape![1, 1, Batch, Batch]>::ones_with(Batch(16)).unwrap();
    let spread = |x: &Tensor<shape![1, 1, Batch, Batch]>| x.max_pool2d::<16>().var_axes::<axes![2, 3]>(-1.0);
    refused(Export::new(), &image, spread, &["use a larger example"]);
}

#[test]
fn a_branch_on_sizes_between_the_example_and_the_end_of_the_range_is_seen() {
    let padded = |x: &Rows| if x.size::<0>() > 64 && !x.size::<0>().is_multiple_of(64) { x.exp() } else { x.relu() };
    refused(Export::new().range(Batch(1)..=Batch(512)), &example(), padded, &["Batch = 171"]);
}

#[test]
fn a_range_is_kept_when_only_the_size_of_its_input_is_used() {
    let (path, function) = (fresh_path(), |x: &Rows| Scalar::<f32>::full(1.0) / x.size::<0>() as f32);
    Export::new().range(Batch(1)..=Batch(9)).save(&path, &example(), function).unwrap();
    assert!(String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains("Batch must be from 1 to 9"));
}

#[test]
fn using_the_example_in_place_of_the_argument_is_refused() {
    let x = example();
    refused(Export::new(), &x, |_| x.relu(), &["uses the example itself"]);
}

#[test]
fn a_refusal_leaves_the_thread_able_to_read_and_to_export() {
    refused(Export::new(), &example(), |_| -> Rows { panic!("out of luck") }, &["out of luck"]);
    refused(Export::new(), &example(), |x| x * x.sum().item(), &["reads a value"]);
    let nested = |x: &Rows| Export::new().save(fresh_path(), x, |x| x.relu()).map(|()| x.relu());
    refused(Export::new(), &example(), nested, &["another export"]);
    assert_eq!(example().sum().item(), 0.0);
    Export::new().save(fresh_path(), &example(), |x| x.relu()).unwrap();
}

#[test]
fn names_must_fit_the_tensors() {
    let model = Linear::<4, 2>::init(&mut Rng::new(0));
    let forward = |x: &Rows| model.forward(x);
    refused(Export::of(&model).input_names(["a", "b"]), &example(), forward, &["1 input(s)", "lists 2"]);
    refused(Export::of(&model).output_names([""]), &example(), forward, &["name is empty"]);
    refused(Export::of(&model).output_names(["bias"]), &example(), forward, &["two tensors are named `bias`"]);
    refused(Export::new(), &example(), |_| Vec::<Rows>::new(), &["returns no tensor"]);
}
