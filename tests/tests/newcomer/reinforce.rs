//! REINFORCE learns to walk to the far end of a corridor.

use shapegrad::prelude::*;

const CELLS: usize = 6;
const MAX_STEPS: usize = 30;
const DISCOUNT: f32 = 0.9;

type Policy = (Linear<CELLS, 16>, nn::Tanh, Linear<16, 2>);

#[derive(Default)]
struct Corridor {
    position: usize,
}

impl Corridor {
    fn observe(&self) -> Tensor<shape![{ CELLS }]> {
        Tensor::new(self.position as u32).one_hot().cast()
    }

    fn step(&mut self, action: usize) -> (f32, bool) {
        self.position = if action == 1 { self.position + 1 } else { self.position.saturating_sub(1) };
        let done = self.position == CELLS - 1;
        (if done { 1.0 } else { -0.05 }, done)
    }
}

fn play(policy: &Policy, rng: &mut Rng) -> (Vec<Scalar>, Vec<f32>) {
    let (mut corridor, mut log_probs, mut rewards) = (Corridor::default(), vec![], vec![]);
    for _ in 0..MAX_STEPS {
        let logits = policy.forward(&corridor.observe());
        let action = logits.categorical(rng).item() as usize;
        let (reward, done) = corridor.step(action);
        log_probs.push(logits.log_softmax::<0>().select::<0>(action));
        rewards.push(reward);
        if done {
            break;
        }
    }
    (log_probs, rewards)
}

#[test]
fn finds_the_shortest_way() {
    let mut rng = Rng::new(0);
    let mut policy = Policy::init(&mut rng);
    let mut adam = Adam::new(1e-2);
    for _ in 0..200 {
        let (log_probs, mut returns) = play(&policy, &mut rng);
        for t in (0..returns.len() - 1).rev() {
            returns[t] += DISCOUNT * returns[t + 1];
        }
        (-log_probs.stack::<0>() * Tensor::<shape![Dyn]>::from_iter(returns)).sum().backward();
        let grads = policy.take_grads();
        adam.step(&mut policy, &grads);
    }
    let steps = (0..20).map(|_| play(&policy, &mut rng).1.len()).sum::<usize>() as f32 / 20.0;
    println!("{steps} steps an episode");
    // The best policy takes 5 steps, and a random one about 20.
    assert!(steps < 5.5);
}
