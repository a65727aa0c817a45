use shapegrad::data::{Examples, Loader};
use shapegrad::prelude::*;

struct Positions(usize);

impl Examples for Positions {
    type Batch = Vec<usize>;
    fn count(&self) -> usize {
        self.0
    }
    fn batch(&self, positions: &[usize]) -> Vec<usize> {
        positions.to_vec()
    }
}

fn epochs(mut loader: Loader<Positions>) -> [Vec<Vec<usize>>; 2] {
    [(); 2].map(|()| loader.by_ref().collect())
}

#[test]
fn an_epoch_ends_with_a_short_batch_unless_that_is_dropped() {
    assert_eq!(epochs(Loader::new(Positions(5), 2))[1], [vec![0, 1], vec![2, 3], vec![4]]);
    assert_eq!(epochs(Loader::new(Positions(5), 2).drop_last())[1], [[0, 1], [2, 3]]);
    assert_eq!(epochs(Loader::new(Positions(2), usize::MAX))[1], [[0, 1]]);
    assert!(epochs(Loader::new(Positions(0), 2)).concat().is_empty());
}

#[test]
fn each_epoch_has_an_order_that_follows_from_the_seed() {
    let orders = |seed| epochs(Loader::new(Positions(50), 8).shuffled(&mut Rng::new(seed))).map(|epoch| epoch.concat());
    let [first, mut second] = orders(0);
    assert!(first == orders(0)[0] && first != second && first != orders(1)[0] && second != orders(1)[0]);
    second.sort();
    assert!(second.into_iter().eq(0..50));
}

#[test]
fn the_tensors_of_a_batch_stay_paired() {
    let labels = Tensor::<shape![Dyn], u32>::from_vec((0..7).collect()).unwrap();
    let data = Dataset::new((labels.cast::<f32>() * 2.0, labels)).unwrap();
    let loader = Loader::new(&data, 3).shuffled(&mut Rng::new(0));
    assert_eq!(loader.map(|(x, y)| x == y.cast::<f32>() * 2.0).collect::<Vec<_>>(), [true; 3]);
}
