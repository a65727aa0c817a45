//! The problems of `scientific.md`.

cases! {
    in f32_and_f64;
    // lse_5: |x: [5]| lse(x);
    // lse_67: |x: [67]| lse(x);
    // llsq_m5_n9: |x: [5]| llsq(x, n=9);
    // llsq_m67_n32: |x: [67]| llsq(x, n=32);
    // ode_n5_s3: |x: [5]| ode(x, steps=3)[-1];
    // ode_n7_s20: |x: [7]| ode(x, steps=20)[-1];
    // gmm_d2_k5_n30: |alpha: [5], mu: [5, 2], q: [5, 2], l: [5, 1], x: [30, 2]| gmm(alpha, mu, q, l, x, m=0, gamma=1.0);
    // gmm_d4_k3_n7: |alpha: [3], mu: [3, 4], q: [3, 4], l: [3, 6], x: [7, 4]| gmm(alpha, mu, q, l, x, m=2, gamma=1.5);
    // gmm_d10_k5_n100: |alpha: [5], mu: [5, 10], q: [5, 10], l: [5, 45], x: [100, 10]| gmm(alpha, mu, q, l, x, m=0, gamma=1.0);
}
