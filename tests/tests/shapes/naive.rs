//! Broadcasting and chains of views, against loops over indices. Values are small integers, so sums are exact.

use proptest::prelude::{Just, ProptestConfig, Strategy, prop, prop_assert_eq, prop_oneof, proptest};
use proptest::test_runner::RngSeed;
use shapegrad::prelude::*;
use shapegrad::shape::{Broadcast, Sizes};

dims!(A, B, C);

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() }
}

/// Every index of these sizes, in row-major order.
fn indices(sizes: &[usize]) -> Vec<Vec<usize>> {
    sizes.iter().fold(vec![vec![]], |prefixes, &size| {
        prefixes.iter().flat_map(|prefix| (0..size).map(move |last| [&prefix[..], &[last]].concat())).collect()
    })
}

/// The row-major position that `index` reads in a tensor that is broadcast to it.
fn position(sizes: &[usize], index: &[usize]) -> usize {
    sizes.iter().zip(&index[index.len() - sizes.len()..]).fold(0, |flat, (size, index)| flat * size + index % size)
}

/// Sends back a cotangent of 1, 2, 3 and so on.
fn pull_back<S: Shape>(output: &Tensor<S, f64>, sizes: impl Sizes) {
    (output * (Tensor::<S, f64>::arange_with(sizes).unwrap() + 1.0)).sum().backward();
}

fn check_product<L: Shape + Broadcast<R>, R: Shape>(sizes: (A, B, C)) {
    let left = (Tensor::<L, f64>::arange_with(sizes).unwrap() + 2.0).requires_grad();
    let right = (Tensor::<R, f64>::arange_with(sizes).unwrap() - 3.0).requires_grad();
    let product = &left * &right;
    pull_back(&product, sizes);

    let (x, y) = (left.to_vec(), right.to_vec());
    let (mut values, mut x_grad, mut y_grad) = (vec![], vec![0.0; x.len()], vec![0.0; y.len()]);
    for index in indices(product.sizes().as_ref()) {
        let (i, j) = (position(left.sizes().as_ref(), &index), position(right.sizes().as_ref(), &index));
        values.push(x[i] * y[j]);
        x_grad[i] += values.len() as f64 * y[j];
        y_grad[j] += values.len() as f64 * x[i];
    }
    assert_eq!(product.to_vec(), values);
    assert_eq!(left.grad().unwrap().to_vec(), x_grad);
    assert_eq!(right.grad().unwrap().to_vec(), y_grad);
}

type Cube = Tensor<shape![Dyn, Dyn, Dyn], f64>;

/// A view written out: each element's position in the original tensor.
struct Naive {
    sizes: [usize; 3],
    sources: Vec<usize>,
}

impl Naive {
    fn gather(&self, sizes: [usize; 3], from: impl Fn(usize, usize, usize) -> [usize; 3]) -> Naive {
        let source = |at: &Vec<usize>| self.sources[position(&self.sizes, &from(at[0], at[1], at[2]))];
        Naive { sizes, sources: indices(&sizes).iter().map(source).collect() }
    }
}

/// Applies one op both ways. `p` and `q` choose its arguments.
fn step(x: &Cube, naive: Naive, (op, p, q): (u8, usize, usize)) -> (Cube, Naive) {
    let [a, b, c] = naive.sizes;
    match op {
        0 => (x.t(), naive.gather([a, c, b], |i, j, k| [i, k, j])),
        1 => (x.permute::<2, 0, 1>(), naive.gather([c, a, b], |i, j, k| [j, k, i])),
        2 => {
            let start = p % (b + 1);
            let len = (b - start).saturating_sub(q % 2);
            (x.narrow_with::<1, _>(start, Dyn(len)), naive.gather([a, len, c], |i, j, k| [i, start + j, k]))
        }
        3 if c >= 4 => (x.slice::<2, 1, 4, 2>().fit(), naive.gather([a, b, 2], |i, j, k| [i, j, 1 + 2 * k])),
        4 if a > 0 => {
            let sizes = (Dyn(q % 4), Dyn(b), Dyn(c));
            (
                x.select::<0>(p % a).unsqueeze::<0>().expand_with(sizes),
                naive.gather([q % 4, b, c], |_, j, k| [p % a, j, k]),
            )
        }
        5 => (x.reshape_with((Dyn(c), Dyn(a), Dyn(b))), Naive { sizes: [c, a, b], ..naive }),
        6 => (x.flatten_axes::<0, 1>().unsqueeze::<1>().fit(), Naive { sizes: [a * b, 1, c], ..naive }),
        7 => ((x, x).concat::<1>(), naive.gather([a, 2 * b, c], |i, j, k| [i, j % b, k])),
        8 if c % 2 == 0 => {
            let half = x.chunk::<2, 2>()[p % 2].fit();
            (half, naive.gather([a, b, c / 2], |i, j, k| [i, j, p % 2 * c / 2 + k]))
        }
        9 if b > 0 => {
            let stacked = [&x.select::<1>(p % b), &x.select::<1>(q % b)].stack::<2>().fit();
            (stacked, naive.gather([a, c, 2], |i, j, k| [i, [p, q][k] % b, j]))
        }
        _ => (x.contiguous(), naive),
    }
}

/// Mostly sizes that leave something to compare, and now and then an empty axis.
fn size() -> impl Strategy<Value = usize> {
    prop_oneof![1 => Just(0), 20 => 1..7_usize]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn broadcasting(a in size(), b in size(), c in size()) {
        let sizes = (A(a), B(b), C(c));
        check_product::<shape![A, B, C], shape![C]>(sizes);
        check_product::<shape![A, 1, C], shape![B, 1]>(sizes);
        check_product::<shape![1, B, 1], shape![A, 1, C]>(sizes);
        check_product::<shape![], shape![A, B]>(sizes);
        check_product::<shape![B, 1, 1], shape![A, 1, 2, C]>(sizes);
    }

    #[test]
    fn chains_of_views(a in size(), b in size(), c in size(), ops in prop::collection::vec((0..11_u8, 0..9_usize, 0..9_usize), 1..7)) {
        let original = Cube::arange_with((Dyn(a), Dyn(b), Dyn(c))).unwrap().requires_grad();
        let start = (original.clone(), Naive { sizes: [a, b, c], sources: (0..a * b * c).collect() });
        let (view, naive) = ops.into_iter().fold(start, |(x, naive), op| step(&x, naive, op));
        prop_assert_eq!(view.sizes(), naive.sizes);
        prop_assert_eq!(view.to_vec(), naive.sources.iter().map(|&source| source as f64).collect::<Vec<_>>());

        pull_back(&view, (view.dim::<0>(), view.dim::<1>(), view.dim::<2>()));
        let mut gradient = vec![0.0; a * b * c];
        for (flat, &source) in naive.sources.iter().enumerate() {
            gradient[source] += flat as f64 + 1.0;
        }
        prop_assert_eq!(original.grad().unwrap().to_vec(), gradient);
    }
}
