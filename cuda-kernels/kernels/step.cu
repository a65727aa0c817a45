// The optimisers' updates, each one pass over a parameter, its gradient and its state.
#include "common.cuh"

template <class T>
struct Tensors {
    const u64* fault;  // After a bad index the gradient is wrong, so the parameter stays as it is.
    u64 count;
    const T* gradient;
    T* param;
    T* state[3];

    template <class Update>
    DEVICE void each(f64 weight_decay, Update update) const {
        if (*fault) return;
        const T decay = T(weight_decay);
        // With no decay, an infinite parameter does not make its gradient NaN.
        FOR_EACH(i, count) param[i] = update(i, param[i], decay == 0 ? gradient[i] : gradient[i] + decay * param[i]);
    }
};

template <class T>
struct Sgd {
    Tensors<T> tensors;
    Varying rate;
    f64 momentum, weight_decay;
    u64 nesterov;
};

template <class T>
DEVICE void sgd(const Sgd<T>& p) {
    const T rate = T(p.rate.real()), momentum = T(p.momentum);
    T* const buffer = p.tensors.state[0];
    p.tensors.each(p.weight_decay, [&](u64 i, T param, T g) {
        if (!buffer) return param - rate * g;
        const T velocity = buffer[i] = buffer[i] * momentum + g;
        return param - rate * (p.nesterov ? g + momentum * velocity : velocity);
    });
}
FLOAT_KERNELS(sgd, 256, Sgd)

template <class T>
struct Adam {
    Tensors<T> tensors;
    Varying step_size, spread, shrink;
    f64 beta1, beta2, eps, weight_decay;
};

template <class T>
DEVICE void adam(const Adam<T>& p) {
    const T step_size = T(p.step_size.real()), spread = T(p.spread.real()), shrink = T(p.shrink.real());
    const T take1 = T(1 - p.beta1), keep2 = T(p.beta2), take2 = T(1 - p.beta2), eps = T(p.eps);
    T *const means = p.tensors.state[0], *const squares = p.tensors.state[1];
    p.tensors.each(p.weight_decay, [&](u64 i, T param, T g) {
        const T mean = means[i] + (g - means[i]) * take1, square = squares[i] * keep2 + g * g * take2;
        means[i] = mean, squares[i] = square;
        return param * shrink - step_size * mean / (sqrt(square) * spread + eps);
    });
}
FLOAT_KERNELS(adam, 256, Adam)

template <class T>
struct RmsProp {
    Tensors<T> tensors;
    Varying rate;
    f64 alpha, eps, momentum, weight_decay;
    u64 centered;
};

template <class T>
DEVICE void rms_prop(const RmsProp<T>& p) {
    const T rate = T(p.rate.real()), keep = T(p.alpha), take = T(1 - p.alpha), eps = T(p.eps), momentum = T(p.momentum);
    T *const squares = p.tensors.state[0], *const means = p.tensors.state[1], *const buffer = p.tensors.state[1 + p.centered];
    p.tensors.each(p.weight_decay, [&](u64 i, T param, T g) {
        T variance = squares[i] = squares[i] * keep + g * g * take;
        if (p.centered) {
            const T mean = means[i] += (g - means[i]) * take;
            variance -= mean * mean;
        }
        // Rounding can take a variance just below zero.
        const T direction = g / (sqrt(variance < 0 ? T(0) : variance) + eps);
        return param - rate * (buffer ? buffer[i] = buffer[i] * momentum + direction : direction);
    });
}
FLOAT_KERNELS(rms_prop, 256, RmsProp)
