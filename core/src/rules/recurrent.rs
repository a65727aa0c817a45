//! One layer of an LSTM or a GRU over `[batch, time, features]`, with PyTorch's gates.

use super::{affine, composed, concat};
use crate::graph::{AnyTensor, Call, Form};

/// The hidden state after each step, followed along the time axis by each part of the last state.
///
/// `state` is the GRU's hidden state, or the LSTM's hidden and cell states. `weights` are the input's and the hidden
/// state's weights, then their biases.
#[track_caller]
pub(crate) fn recurrent(x: &AnyTensor, state: &[&AnyTensor], weights: [&AnyTensor; 4]) -> Call {
    let (name, step): (_, Step) = if state.len() == 2 { ("lstm", lstm_step) } else { ("gru", gru_step) };
    let (dims, width, hidden) = (*x.dims(), weights[0].dims()[1], weights[1].dims()[1]);
    let (rows, found) = (hidden.saturating_mul(state.len() + 2), weights.map(|weight| &weight.dims()[..]));
    let expected: [&[usize]; 4] = [&[rows, width], &[rows, hidden], &[rows], &[rows]];
    assert!(found == expected, "{name}: the weights and biases have shapes {found:?}, not {expected:?}");
    assert!(dims[2] == width, "{name}: the layer takes {width} features, but the input has shape {dims:?}");
    for found in state.iter().map(|part| &part.dims()[..]) {
        let expected = [dims[0], hidden];
        assert!(
            found == expected,
            "{name}: an input of shape {dims:?} needs a state of shape {expected:?}, not {found:?}"
        );
    }
    composed(name, [x].into_iter().chain(state.iter().copied()).chain(weights), move |inputs| {
        let (state, [w_ih, w_hh, b_ih, b_hh]) = inputs[1..].split_last_chunk().expect("the weights come last");
        let mut state: Vec<AnyTensor> = state.iter().map(|part| part.reshape([dims[0], 1, hidden])).collect();
        let from_input = affine(&inputs[0], w_ih, Some(b_ih)).run();
        // Steps with no elements can come in any number, and the first stands for them all.
        let is_empty = from_input.dims().count() == 0;
        let mut outputs = Vec::new();
        for time in 0..if is_empty { dims[1].min(1) } else { dims[1] } {
            step(&from_input.narrow(1, time, 1), &affine(&state[0], w_hh, Some(b_hh)).run(), &mut state);
            outputs.push(if is_empty { state[0].expand(dims.with(2, hidden)) } else { state[0].clone() });
        }
        concat(&outputs.iter().chain(&state).collect::<Vec<_>>(), 1).run()
    })
    .described(|| Form::Recurrent { has_cell: state.len() == 2 })
}

/// Updates the state from the gates' shares of the input and of the hidden state.
type Step = fn(&AnyTensor, &AnyTensor, &mut [AnyTensor]);

fn gates<const N: usize>(all: &AnyTensor) -> [AnyTensor; N] {
    let width = all.dims()[2] / N;
    std::array::from_fn(|gate| all.narrow(2, gate * width, width))
}

fn lstm_step(from_input: &AnyTensor, from_hidden: &AnyTensor, state: &mut [AnyTensor]) {
    let [input, forget, candidate, output] = gates(&(from_input + from_hidden));
    state[1] = forget.sigmoid() * &state[1] + input.sigmoid() * candidate.tanh();
    state[0] = output.sigmoid() * state[1].tanh();
}

fn gru_step(from_input: &AnyTensor, from_hidden: &AnyTensor, state: &mut [AnyTensor]) {
    let ([reset, update, new], [hidden_reset, hidden_update, hidden_new]) = (gates(from_input), gates(from_hidden));
    let candidate = (new + (reset + hidden_reset).sigmoid() * hidden_new).tanh();
    state[0] = (update + hidden_update).sigmoid() * (&state[0] - &candidate) + candidate;
}
