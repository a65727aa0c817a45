//! Attention and recurrent layers.

use shapegrad::Attend;
use shapegrad::prelude::*;

cases! {
    in every_float;
    attention: |q: [2, 3, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| q.attention(k, v, Attend::ALL);
    attention_causal: |q: [2, 3, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| q.attention(k, v, Attend::CAUSAL);
    attention_scale: |q: [2, 3, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]|
        q.attention(k, v, Attend::ALL.scale(0.25));
    attention_cross: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6]| q.attention(k, v, Attend::ALL);
    attention_mask: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [5, 7] bool|
        q.masked_attention(k, v, m, Attend::ALL);
    attention_key_padding: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [2, 1, 1, 7] bool|
        q.masked_attention(k, v, m, Attend::ALL);
    attention_bias: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [5, 7]|
        q.masked_attention(k, v, m, Attend::ALL);
    attention_grouped: |q: [2, 6, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| q.attention(k, v, Attend::CAUSAL);
    multi_head: |x: [2, 5, 12], w_in: [36, 12], b_in: [36], w_out: [12, 12], b_out: [12]| {
        let [q, k, v] = x.linear(w_in, Some(b_in)).chunk::<2, 3>().map(|part| {
            part.reshape::<shape![2, 5, 3, 4]>().transpose::<1, 2>()
        });
        q.attention(&k, &v, Attend::CAUSAL).transpose::<1, 2>().flatten::<2>().linear(w_out, Some(b_out))
    };
    lstm: |x: [2, 3, 5], h0: [2, 4], c0: [2, 4], w_ih: [16, 5], w_hh: [16, 4], b_ih: [16], b_hh: [16]| {
        let (y, (h, c)) = x.lstm(&(h0.clone(), c0.clone()), &w_ih.fit(), &w_hh.fit(), Some(&b_ih.fit()), Some(&b_hh.fit()));
        outputs![y, h, c]
    };
    gru: |x: [2, 3, 5], h0: [2, 4], w_ih: [12, 5], w_hh: [12, 4], b_ih: [12], b_hh: [12]| {
        let (y, h) = x.gru(h0, &w_ih.fit(), &w_hh.fit(), Some(&b_ih.fit()), Some(&b_hh.fit()));
        outputs![y, h]
    };
}
