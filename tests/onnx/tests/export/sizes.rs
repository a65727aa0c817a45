//! A dynamic size either stays dynamic or stops the export.

use super::*;

type Rows = Tensor<shape![Batch, 4]>;

fn up_to(most: usize) -> Export<'static> {
    Export::new().range(Batch(1)..=Batch(most))
}

#[test]
fn reading_a_dynamic_size_needs_a_range() {
    type Read = fn(&Rows) -> usize;
    let reads: [(Read, String); 6] = [
        (|x| x.size::<0>(), here("size")),
        (|x| x.sizes()[0], here("sizes")),
        (|x| x.numel(), here("numel")),
        (|x| x.dim::<0>().0, here("dim")),
        (|x| x.unbind::<0>().len(), here("unbind")),
        (|x| 1 + usize::from(x.try_fit::<shape![500, 4]>().is_err()), here("try_fit")),
    ];
    for (read, place) in reads {
        let function = |x: &Rows| x / read(x) as f32;
        refused(
            Export::new(),
            &example(),
            function,
            &[&place, "dynamic axis `Batch`", "range(Batch(1)..=Batch(most))"],
        );
        up_to(100).save(fresh_path(), &example(), function).unwrap();
        Export::new().fix::<Batch>().save(fresh_path(), &example(), function).unwrap();
    }
    Export::new().save(fresh_path(), &example(), |x| x / x.size::<1>() as f32).unwrap();
}

#[test]
fn a_branch_far_from_the_example_is_found_at_the_ends_of_the_range() {
    let (function, place) = (|x: &Rows| if x.size::<0>() > 500 { x.sin() } else { x.cos() }, here("cos"));
    refused(up_to(1000), &example(), function, &[&place, "ops start to differ", "Batch = 1000"]);
    let function = |x: &Rows| if x.size::<0>() == 1 { x.clone() } else { x.cos() };
    refused(up_to(1000), &example(), function, &["ops start to differ", "Batch = 1;"]);
}

#[test]
fn a_branch_on_two_axes_is_found() {
    let x = Tensor::<shape![Batch, Seq]>::zeros_with((Batch(2), Seq(30))).unwrap();
    let export = up_to(40).range(Seq(1)..=Seq(100));
    let conditions: [fn([usize; 2]) -> bool; 2] = [|[batch, seq]| batch * seq > 3000, |[batch, seq]| batch > seq];
    for condition in conditions {
        refused(export.clone(), &x, |x| if condition(x.sizes()) { x.sin() } else { x.cos() }, &["start to differ"]);
    }
    refused(up_to(40), &x, |x| x / x.numel() as f32, &["dynamic axis `Seq`"]);
}

#[test]
fn a_number_that_follows_no_formula_is_refused() {
    let formulas: [fn(usize) -> f32; 4] =
        [|n| (n / 2) as f32, |n| n.min(512) as f32, |n| (n as f32).ln(), |n| (n / 64) as f32];
    for formula in formulas {
        let (function, place) = (|x: &Rows| x * formula(x.size::<0>()), here("mul"));
        refused(up_to(1000), &example(), function, &[&place, "no simple formula"]);
    }
    let window = |x: &Rows| x.narrow_with::<0, Dyn>(0, Dyn(x.size::<0>().min(512)));
    refused(up_to(1000), &example(), window, &["`narrow`", "no simple formula"]);
}

#[test]
fn a_table_that_is_filled_by_hand_for_each_size_is_refused() {
    let squares = |n: usize| Tensor::<shape![Batch, 1]>::from_vec((0..n).map(|i| (i * i) as f32).collect()).unwrap();
    refused(up_to(20), &example(), |x| x + squares(x.size::<0>()), &["`add`", "no op made"]);
}

#[test]
fn a_stride_that_hides_a_dynamic_size_is_refused() {
    let x = Tensor::<shape![1, 1, Seq]>::zeros_with(Seq(2)).unwrap();
    let function = |x: &Tensor<shape![1, 1, Seq]>| x.max_pool1d_with(shape::Window::<1, 32>).flatten::<0>();
    refused(Export::new(), &x, function, &["`max_pool1d", "larger example"]);
}

#[test]
fn a_size_that_the_function_cannot_take_is_reported_with_the_cure() {
    let weight = example();
    refused(Export::new(), &example(), |x| x * &weight, &["fails at Batch = ", "cannot broadcast", "`fix` it"]);
    Export::new().fix::<Batch>().save(fresh_path(), &example(), |x| x * &weight).unwrap();
}

#[test]
fn limits_and_examples_must_agree() {
    let (x, relu) = (example(), |x: &Rows| x.relu());
    refused(Export::new().fix::<Seq>(), &x, relu, &["`Seq` is not a run-time axis of any input"]);
    refused(Export::new().range(Batch(3)..=Batch(9)), &x, relu, &["Batch = 2, outside 3..=9"]);
    refused(up_to(usize::MAX), &x, relu, &["cannot allocate"]);
    let (longer, empty) = (Rows::zeros_with(Batch(3)).unwrap(), Rows::zeros_with(Batch(0)).unwrap());
    refused(Export::new(), [&x, &longer], |[a, _]| a.relu(), &["Batch = 2 and 3"]);
    refused(Export::new(), &empty, relu, &["empty along `Batch`"]);
}
