//! Attention and recurrent layers.

cases! {
    in every_float;
    // attention: |q: [2, 3, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| attention(q, k, v);
    // attention_causal: |q: [2, 3, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| attention(q, k, v, is_causal=True);
    // attention_scale: |q: [2, 3, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| attention(q, k, v, scale=0.25);
    // attention_cross: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6]| attention(q, k, v);
    // attention_mask: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [5, 7] bool| attention(q, k, v, attn_mask=m);
    // attention_key_padding: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [2, 1, 1, 7] bool| attention(q, k, v, attn_mask=m);
    // attention_bias: |q: [2, 3, 5, 4], k: [2, 3, 7, 4], v: [2, 3, 7, 6], m: [5, 7]| attention(q, k, v, attn_mask=m);
    // attention_grouped: |q: [2, 6, 5, 4], k: [2, 3, 5, 4], v: [2, 3, 5, 4]| attention(q, k, v, is_causal=True, enable_gqa=True);
    // multi_head: |x: [2, 5, 12], w_in: [36, 12], b_in: [36], w_out: [12, 12], b_out: [12]| self_attention(x, w_in, b_in, w_out, b_out, heads=3);
    // lstm: |x: [2, 3, 5], h0: [2, 4], c0: [2, 4], w_ih: [16, 5], w_hh: [16, 4], b_ih: [16], b_hh: [16]| lstm(x, h0, c0, w_ih, w_hh, b_ih, b_hh);
    // gru: |x: [2, 3, 5], h0: [2, 4], w_ih: [12, 5], w_hh: [12, 4], b_ih: [12], b_hh: [12]| gru(x, h0, w_ih, w_hh, b_ih, b_hh);
}
