// Generated from the op table by `scripts/ptx`. Do not edit.

struct abs_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_abs(v0);
        y[0] = v1;
    }
};

struct abs_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(0.0);
        const T v3 = op_is_above(v0, v2);
        const T v4 = op_is_above(v2, v0);
        const T v5 = op_minus(v3, v4);
        const T v6 = op_times(v1, v5);
        const T v7 = op_select(v1, v6, v2);
        const T v8 = op_select(v5, v7, v2);
        y[0] = v8;
    }
};

struct sign_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(0.0);
        const T v2 = op_is_above(v0, v1);
        const T v3 = op_is_above(v1, v0);
        const T v4 = op_minus(v2, v3);
        y[0] = v4;
    }
};

struct square_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_times(v0, v0);
        y[0] = v1;
    }
};

struct square_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = op_plus(v0, v0);
        const T v3 = op_times(v1, v2);
        const T v4 = T(0.0);
        const T v5 = op_select(v1, v3, v4);
        const T v6 = op_select(v2, v5, v4);
        y[0] = v6;
    }
};

struct recip_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(1.0);
        const T v2 = op_over(v1, v0);
        y[0] = v2;
    }
};

struct recip_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = op_times(v0, v0);
        const T v3 = op_negated(v2);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct sqrt_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_sqrt(v0);
        y[0] = v1;
    }
};

struct sqrt_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(0.5);
        const T v3 = op_over(v2, v0);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct rsqrt_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_sqrt(v0);
        const T v2 = T(1.0);
        const T v3 = op_over(v2, v1);
        y[0] = v3;
    }
};

struct rsqrt_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(-0.5);
        const T v3 = op_times(v2, v0);
        const T v4 = op_times(v3, v0);
        const T v5 = op_times(v4, v0);
        const T v6 = op_times(v1, v5);
        const T v7 = T(0.0);
        const T v8 = op_select(v1, v6, v7);
        const T v9 = op_select(v5, v8, v7);
        y[0] = v9;
    }
};

struct cbrt_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_cbrt(v0);
        y[0] = v1;
    }
};

struct cbrt_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(3.0);
        const T v3 = op_times(v2, v0);
        const T v4 = op_times(v3, v0);
        const T v5 = T(1.0);
        const T v6 = op_over(v5, v4);
        const T v7 = op_times(v1, v6);
        const T v8 = T(0.0);
        const T v9 = op_select(v1, v7, v8);
        const T v10 = op_select(v6, v9, v8);
        y[0] = v10;
    }
};

struct powf_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_powf(v0, v1);
        y[0] = v2;
    }
};

struct powf_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = T(1.0);
        const T v5 = op_minus(v1, v4);
        const T v6 = op_powf(v0, v5);
        const T v7 = op_times(v1, v6);
        const T v8 = T(0.0);
        const T v9 = op_select(v1, v7, v8);
        const T v10 = op_is_equal_to(v0, v8);
        const T v11 = op_is_at_least(v1, v8);
        const T v12 = op_times(v10, v11);
        const T v13 = op_ln(v0);
        const T v14 = op_times(v2, v13);
        const T v15 = op_select(v12, v8, v14);
        const T v16 = op_times(v3, v9);
        const T v17 = op_select(v3, v16, v8);
        const T v18 = op_select(v9, v17, v8);
        const T v19 = op_times(v3, v15);
        const T v20 = op_select(v3, v19, v8);
        const T v21 = op_select(v15, v20, v8);
        y[0] = v18;
        y[1] = v21;
    }
};

struct exp_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_exp(v0);
        y[0] = v1;
    }
};

struct exp2_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_exp2(v0);
        y[0] = v1;
    }
};

struct exp2_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(0.6931471805599453);
        const T v3 = op_times(v0, v2);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct exp_m1_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_exp_m1(v0);
        y[0] = v1;
    }
};

struct exp_m1_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = op_exp(v0);
        const T v3 = op_times(v1, v2);
        const T v4 = T(0.0);
        const T v5 = op_select(v1, v3, v4);
        const T v6 = op_select(v2, v5, v4);
        y[0] = v6;
    }
};

struct ln_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_ln(v0);
        y[0] = v1;
    }
};

struct ln_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_over(v2, v0);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct ln_1p_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_ln_1p(v0);
        y[0] = v1;
    }
};

struct ln_1p_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_plus(v0, v2);
        const T v4 = op_over(v2, v3);
        const T v5 = op_times(v1, v4);
        const T v6 = T(0.0);
        const T v7 = op_select(v1, v5, v6);
        const T v8 = op_select(v4, v7, v6);
        y[0] = v8;
    }
};

struct log2_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_log2(v0);
        y[0] = v1;
    }
};

struct log2_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.4426950408889634);
        const T v3 = op_over(v2, v0);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct log10_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_log10(v0);
        y[0] = v1;
    }
};

struct log10_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(0.4342944819032518);
        const T v3 = op_over(v2, v0);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct log_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_ln(v0);
        const T v3 = op_ln(v1);
        const T v4 = op_over(v2, v3);
        y[0] = v4;
    }
};

struct log_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = op_ln(v1);
        const T v5 = op_times(v0, v4);
        const T v6 = T(1.0);
        const T v7 = op_over(v6, v5);
        const T v8 = op_negated(v2);
        const T v9 = op_times(v1, v4);
        const T v10 = op_over(v8, v9);
        const T v11 = op_times(v3, v7);
        const T v12 = T(0.0);
        const T v13 = op_select(v3, v11, v12);
        const T v14 = op_select(v7, v13, v12);
        const T v15 = op_times(v3, v10);
        const T v16 = op_select(v3, v15, v12);
        const T v17 = op_select(v10, v16, v12);
        y[0] = v14;
        y[1] = v17;
    }
};

struct sin_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_sin(v0);
        y[0] = v1;
    }
};

struct sin_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = op_cos(v0);
        const T v3 = op_times(v1, v2);
        const T v4 = T(0.0);
        const T v5 = op_select(v1, v3, v4);
        const T v6 = op_select(v2, v5, v4);
        y[0] = v6;
    }
};

struct cos_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_cos(v0);
        y[0] = v1;
    }
};

struct cos_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = op_sin(v0);
        const T v3 = op_negated(v2);
        const T v4 = op_times(v1, v3);
        const T v5 = T(0.0);
        const T v6 = op_select(v1, v4, v5);
        const T v7 = op_select(v3, v6, v5);
        y[0] = v7;
    }
};

struct tan_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_tan(v0);
        y[0] = v1;
    }
};

struct tan_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_times(v0, v0);
        const T v4 = op_plus(v2, v3);
        const T v5 = op_times(v1, v4);
        const T v6 = T(0.0);
        const T v7 = op_select(v1, v5, v6);
        const T v8 = op_select(v4, v7, v6);
        y[0] = v8;
    }
};

struct asin_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_asin(v0);
        y[0] = v1;
    }
};

struct asin_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_minus(v2, v0);
        const T v4 = op_plus(v2, v0);
        const T v5 = op_times(v3, v4);
        const T v6 = op_sqrt(v5);
        const T v7 = op_over(v2, v6);
        const T v8 = op_times(v1, v7);
        const T v9 = T(0.0);
        const T v10 = op_select(v1, v8, v9);
        const T v11 = op_select(v7, v10, v9);
        y[0] = v11;
    }
};

struct acos_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_acos(v0);
        y[0] = v1;
    }
};

struct acos_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_minus(v2, v0);
        const T v4 = op_plus(v2, v0);
        const T v5 = op_times(v3, v4);
        const T v6 = op_sqrt(v5);
        const T v7 = op_over(v2, v6);
        const T v8 = op_negated(v7);
        const T v9 = op_times(v1, v8);
        const T v10 = T(0.0);
        const T v11 = op_select(v1, v9, v10);
        const T v12 = op_select(v8, v11, v10);
        y[0] = v12;
    }
};

struct atan_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_atan(v0);
        y[0] = v1;
    }
};

struct atan_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_times(v0, v0);
        const T v4 = op_plus(v2, v3);
        const T v5 = op_over(v2, v4);
        const T v6 = op_times(v1, v5);
        const T v7 = T(0.0);
        const T v8 = op_select(v1, v6, v7);
        const T v9 = op_select(v5, v8, v7);
        y[0] = v9;
    }
};

struct atan2_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_atan2(v0, v1);
        y[0] = v2;
    }
};

struct atan2_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1011;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[3];
        const T v3 = op_times(v0, v0);
        const T v4 = op_times(v1, v1);
        const T v5 = op_plus(v3, v4);
        const T v6 = T(1.0);
        const T v7 = op_over(v6, v5);
        const T v8 = op_times(v1, v7);
        const T v9 = T(0.0);
        const T v10 = op_select(v1, v8, v9);
        const T v11 = op_times(v0, v7);
        const T v12 = op_select(v0, v11, v9);
        const T v13 = op_negated(v12);
        const T v14 = op_times(v2, v10);
        const T v15 = op_select(v2, v14, v9);
        const T v16 = op_select(v10, v15, v9);
        const T v17 = op_times(v2, v13);
        const T v18 = op_select(v2, v17, v9);
        const T v19 = op_select(v13, v18, v9);
        y[0] = v16;
        y[1] = v19;
    }
};

struct hypot_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_hypot(v0, v1);
        y[0] = v2;
    }
};

struct hypot_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = T(1.0);
        const T v5 = op_over(v4, v2);
        const T v6 = op_times(v0, v5);
        const T v7 = T(0.0);
        const T v8 = op_select(v0, v6, v7);
        const T v9 = op_times(v1, v5);
        const T v10 = op_select(v1, v9, v7);
        const T v11 = op_times(v3, v8);
        const T v12 = op_select(v3, v11, v7);
        const T v13 = op_select(v8, v12, v7);
        const T v14 = op_times(v3, v10);
        const T v15 = op_select(v3, v14, v7);
        const T v16 = op_select(v10, v15, v7);
        y[0] = v13;
        y[1] = v16;
    }
};

struct sinh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_sinh(v0);
        y[0] = v1;
    }
};

struct sinh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = op_cosh(v0);
        const T v3 = op_times(v1, v2);
        const T v4 = T(0.0);
        const T v5 = op_select(v1, v3, v4);
        const T v6 = op_select(v2, v5, v4);
        y[0] = v6;
    }
};

struct cosh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_cosh(v0);
        y[0] = v1;
    }
};

struct cosh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = op_sinh(v0);
        const T v3 = op_times(v1, v2);
        const T v4 = T(0.0);
        const T v5 = op_select(v1, v3, v4);
        const T v6 = op_select(v2, v5, v4);
        y[0] = v6;
    }
};

struct tanh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_tanh(v0);
        y[0] = v1;
    }
};

struct tanh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_times(v0, v0);
        const T v4 = op_minus(v2, v3);
        const T v5 = op_times(v1, v4);
        const T v6 = T(0.0);
        const T v7 = op_select(v1, v5, v6);
        const T v8 = op_select(v4, v7, v6);
        y[0] = v8;
    }
};

struct asinh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_asinh(v0);
        y[0] = v1;
    }
};

struct asinh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_hypot(v0, v2);
        const T v4 = op_over(v2, v3);
        const T v5 = op_times(v1, v4);
        const T v6 = T(0.0);
        const T v7 = op_select(v1, v5, v6);
        const T v8 = op_select(v4, v7, v6);
        y[0] = v8;
    }
};

struct acosh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_acosh(v0);
        y[0] = v1;
    }
};

struct acosh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_minus(v0, v2);
        const T v4 = op_sqrt(v3);
        const T v5 = op_over(v2, v4);
        const T v6 = op_plus(v0, v2);
        const T v7 = op_sqrt(v6);
        const T v8 = op_over(v2, v7);
        const T v9 = op_times(v5, v8);
        const T v10 = op_times(v1, v9);
        const T v11 = T(0.0);
        const T v12 = op_select(v1, v10, v11);
        const T v13 = op_select(v9, v12, v11);
        y[0] = v13;
    }
};

struct atanh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_atanh(v0);
        y[0] = v1;
    }
};

struct atanh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_minus(v2, v0);
        const T v4 = op_plus(v2, v0);
        const T v5 = op_times(v3, v4);
        const T v6 = op_over(v2, v5);
        const T v7 = op_times(v1, v6);
        const T v8 = T(0.0);
        const T v9 = op_select(v1, v7, v8);
        const T v10 = op_select(v6, v9, v8);
        y[0] = v10;
    }
};

struct erf_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_erf(v0);
        y[0] = v1;
    }
};

struct erf_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.1283791670955126);
        const T v3 = op_times(v0, v0);
        const T v4 = op_negated(v3);
        const T v5 = op_exp(v4);
        const T v6 = op_times(v2, v5);
        const T v7 = op_times(v1, v6);
        const T v8 = T(0.0);
        const T v9 = op_select(v1, v7, v8);
        const T v10 = op_select(v6, v9, v8);
        y[0] = v10;
    }
};

struct relu_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(0.0);
        const T v2 = op_is_above(v1, v0);
        const T v3 = op_select(v2, v1, v0);
        y[0] = v3;
    }
};

struct relu_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(0.0);
        const T v3 = op_is_above(v0, v2);
        const T v4 = op_times(v1, v3);
        const T v5 = op_select(v1, v4, v2);
        const T v6 = op_select(v3, v5, v2);
        y[0] = v6;
    }
};

struct leaky_relu_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = T(0.0);
        const T v3 = op_is_above(v0, v2);
        const T v4 = op_times(v1, v0);
        const T v5 = op_select(v3, v0, v4);
        y[0] = v5;
    }
};

struct leaky_relu_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1011;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[3];
        const T v3 = T(0.0);
        const T v4 = op_is_above(v0, v3);
        const T v5 = T(1.0);
        const T v6 = op_select(v4, v5, v1);
        const T v7 = op_select(v4, v3, v0);
        const T v8 = op_times(v2, v6);
        const T v9 = op_select(v2, v8, v3);
        const T v10 = op_select(v6, v9, v3);
        const T v11 = op_times(v2, v7);
        const T v12 = op_select(v2, v11, v3);
        const T v13 = op_select(v7, v12, v3);
        y[0] = v10;
        y[1] = v13;
    }
};

struct elu_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = T(0.0);
        const T v3 = op_is_above(v0, v2);
        const T v4 = op_exp_m1(v0);
        const T v5 = op_times(v1, v4);
        const T v6 = op_select(v3, v0, v5);
        y[0] = v6;
    }
};

struct elu_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1011;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[3];
        const T v3 = T(0.0);
        const T v4 = op_is_above(v0, v3);
        const T v5 = T(1.0);
        const T v6 = op_exp(v0);
        const T v7 = op_times(v1, v6);
        const T v8 = op_select(v4, v5, v7);
        const T v9 = op_exp_m1(v0);
        const T v10 = op_select(v4, v3, v9);
        const T v11 = op_times(v2, v8);
        const T v12 = op_select(v2, v11, v3);
        const T v13 = op_select(v8, v12, v3);
        const T v14 = op_times(v2, v10);
        const T v15 = op_select(v2, v14, v3);
        const T v16 = op_select(v10, v15, v3);
        y[0] = v13;
        y[1] = v16;
    }
};

struct sigmoid_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(1.0);
        const T v2 = op_negated(v0);
        const T v3 = op_exp(v2);
        const T v4 = op_plus(v1, v3);
        const T v5 = op_over(v1, v4);
        y[0] = v5;
    }
};

struct sigmoid_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b110;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[1];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_minus(v2, v0);
        const T v4 = op_times(v0, v3);
        const T v5 = op_times(v1, v4);
        const T v6 = T(0.0);
        const T v7 = op_select(v1, v5, v6);
        const T v8 = op_select(v4, v7, v6);
        y[0] = v8;
    }
};

struct silu_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(1.0);
        const T v2 = op_negated(v0);
        const T v3 = op_exp(v2);
        const T v4 = op_plus(v1, v3);
        const T v5 = op_over(v1, v4);
        const T v6 = op_times(v0, v5);
        y[0] = v6;
    }
};

struct silu_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_negated(v0);
        const T v4 = op_exp(v3);
        const T v5 = op_plus(v2, v4);
        const T v6 = op_over(v2, v5);
        const T v7 = op_minus(v2, v6);
        const T v8 = op_times(v0, v7);
        const T v9 = op_plus(v2, v8);
        const T v10 = op_times(v6, v9);
        const T v11 = op_times(v1, v10);
        const T v12 = T(0.0);
        const T v13 = op_select(v1, v11, v12);
        const T v14 = op_select(v10, v13, v12);
        y[0] = v14;
    }
};

struct softplus_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(0.0);
        const T v2 = op_is_above(v1, v0);
        const T v3 = op_select(v2, v1, v0);
        const T v4 = op_abs(v0);
        const T v5 = op_negated(v4);
        const T v6 = op_exp(v5);
        const T v7 = op_ln_1p(v6);
        const T v8 = op_plus(v3, v7);
        y[0] = v8;
    }
};

struct softplus_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.0);
        const T v3 = op_negated(v0);
        const T v4 = op_exp(v3);
        const T v5 = op_plus(v2, v4);
        const T v6 = op_over(v2, v5);
        const T v7 = op_times(v1, v6);
        const T v8 = T(0.0);
        const T v9 = op_select(v1, v7, v8);
        const T v10 = op_select(v6, v9, v8);
        y[0] = v10;
    }
};

struct gelu_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(0.5);
        const T v2 = T(1.0);
        const T v3 = T(0.7071067811865476);
        const T v4 = op_times(v0, v3);
        const T v5 = op_erf(v4);
        const T v6 = op_plus(v2, v5);
        const T v7 = op_times(v1, v6);
        const T v8 = op_times(v0, v7);
        y[0] = v8;
    }
};

struct gelu_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(0.5);
        const T v3 = T(1.0);
        const T v4 = T(0.7071067811865476);
        const T v5 = op_times(v0, v4);
        const T v6 = op_erf(v5);
        const T v7 = op_plus(v3, v6);
        const T v8 = op_times(v2, v7);
        const T v9 = op_times(v0, v0);
        const T v10 = T(-0.5);
        const T v11 = op_times(v9, v10);
        const T v12 = op_exp(v11);
        const T v13 = T(0.3989422804014327);
        const T v14 = op_times(v12, v13);
        const T v15 = op_times(v0, v14);
        const T v16 = op_plus(v8, v15);
        const T v17 = op_times(v1, v16);
        const T v18 = T(0.0);
        const T v19 = op_select(v1, v17, v18);
        const T v20 = op_select(v16, v19, v18);
        y[0] = v20;
    }
};

struct gelu_tanh_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = T(1.5957691216057308);
        const T v2 = T(0.07135481627260025);
        const T v3 = op_times(v2, v0);
        const T v4 = op_times(v3, v0);
        const T v5 = op_plus(v1, v4);
        const T v6 = op_times(v0, v5);
        const T v7 = T(1.0);
        const T v8 = op_negated(v6);
        const T v9 = op_exp(v8);
        const T v10 = op_plus(v7, v9);
        const T v11 = op_over(v7, v10);
        const T v12 = op_times(v0, v11);
        y[0] = v12;
    }
};

struct gelu_tanh_gradients {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b101;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[2];
        const T v2 = T(1.5957691216057308);
        const T v3 = T(0.07135481627260025);
        const T v4 = op_times(v3, v0);
        const T v5 = op_times(v4, v0);
        const T v6 = op_plus(v2, v5);
        const T v7 = op_times(v0, v6);
        const T v8 = T(1.0);
        const T v9 = op_negated(v7);
        const T v10 = op_exp(v9);
        const T v11 = op_plus(v8, v10);
        const T v12 = op_over(v8, v11);
        const T v13 = T(0.21406444881780073);
        const T v14 = op_times(v13, v0);
        const T v15 = op_times(v14, v0);
        const T v16 = op_plus(v2, v15);
        const T v17 = op_minus(v8, v12);
        const T v18 = op_times(v12, v17);
        const T v19 = op_times(v0, v16);
        const T v20 = op_times(v18, v19);
        const T v21 = T(0.0);
        const T v22 = op_select(v18, v20, v21);
        const T v23 = op_plus(v12, v22);
        const T v24 = op_times(v1, v23);
        const T v25 = op_select(v1, v24, v21);
        const T v26 = op_select(v23, v25, v21);
        y[0] = v26;
    }
};

struct maximum_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_is_at_least(v0, v1);
        const T v3 = op_is_above(v1, v0);
        const T v4 = op_plus(v0, v1);
        const T v5 = op_select(v3, v1, v4);
        const T v6 = op_select(v2, v0, v5);
        y[0] = v6;
    }
};

struct maximum_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = op_is_equal_to(v2, v0);
        const T v5 = T(1.0);
        const T v6 = T(0.5);
        const T v7 = op_is_equal_to(v2, v1);
        const T v8 = op_times(v6, v7);
        const T v9 = op_minus(v5, v8);
        const T v10 = op_times(v4, v9);
        const T v11 = op_times(v6, v4);
        const T v12 = op_minus(v5, v11);
        const T v13 = op_times(v7, v12);
        const T v14 = op_times(v3, v10);
        const T v15 = T(0.0);
        const T v16 = op_select(v3, v14, v15);
        const T v17 = op_select(v10, v16, v15);
        const T v18 = op_times(v3, v13);
        const T v19 = op_select(v3, v18, v15);
        const T v20 = op_select(v13, v19, v15);
        y[0] = v17;
        y[1] = v20;
    }
};

struct minimum_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_is_at_least(v1, v0);
        const T v3 = op_is_above(v0, v1);
        const T v4 = op_plus(v0, v1);
        const T v5 = op_select(v3, v1, v4);
        const T v6 = op_select(v2, v0, v5);
        y[0] = v6;
    }
};

struct minimum_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = op_is_equal_to(v2, v0);
        const T v5 = T(1.0);
        const T v6 = T(0.5);
        const T v7 = op_is_equal_to(v2, v1);
        const T v8 = op_times(v6, v7);
        const T v9 = op_minus(v5, v8);
        const T v10 = op_times(v4, v9);
        const T v11 = op_times(v6, v4);
        const T v12 = op_minus(v5, v11);
        const T v13 = op_times(v7, v12);
        const T v14 = op_times(v3, v10);
        const T v15 = T(0.0);
        const T v16 = op_select(v3, v14, v15);
        const T v17 = op_select(v10, v16, v15);
        const T v18 = op_times(v3, v13);
        const T v19 = op_select(v3, v18, v15);
        const T v20 = op_select(v13, v19, v15);
        y[0] = v17;
        y[1] = v20;
    }
};

struct max_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_max(v0, v1);
        y[0] = v2;
    }
};

struct max_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = op_is_equal_to(v2, v0);
        const T v5 = T(1.0);
        const T v6 = T(0.5);
        const T v7 = op_is_equal_to(v2, v1);
        const T v8 = op_times(v6, v7);
        const T v9 = op_minus(v5, v8);
        const T v10 = op_times(v4, v9);
        const T v11 = op_times(v6, v4);
        const T v12 = op_minus(v5, v11);
        const T v13 = op_times(v7, v12);
        const T v14 = op_times(v3, v10);
        const T v15 = T(0.0);
        const T v16 = op_select(v3, v14, v15);
        const T v17 = op_select(v10, v16, v15);
        const T v18 = op_times(v3, v13);
        const T v19 = op_select(v3, v18, v15);
        const T v20 = op_select(v13, v19, v15);
        y[0] = v17;
        y[1] = v20;
    }
};

struct min_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_min(v0, v1);
        y[0] = v2;
    }
};

struct min_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = op_is_equal_to(v2, v0);
        const T v5 = T(1.0);
        const T v6 = T(0.5);
        const T v7 = op_is_equal_to(v2, v1);
        const T v8 = op_times(v6, v7);
        const T v9 = op_minus(v5, v8);
        const T v10 = op_times(v4, v9);
        const T v11 = op_times(v6, v4);
        const T v12 = op_minus(v5, v11);
        const T v13 = op_times(v7, v12);
        const T v14 = op_times(v3, v10);
        const T v15 = T(0.0);
        const T v16 = op_select(v3, v14, v15);
        const T v17 = op_select(v10, v16, v15);
        const T v18 = op_times(v3, v13);
        const T v19 = op_select(v3, v18, v15);
        const T v20 = op_select(v13, v19, v15);
        y[0] = v17;
        y[1] = v20;
    }
};

struct clamp_value {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = op_is_at_least(v0, v1);
        const T v4 = op_is_above(v1, v0);
        const T v5 = op_plus(v0, v1);
        const T v6 = op_select(v4, v1, v5);
        const T v7 = op_select(v3, v0, v6);
        const T v8 = op_is_at_least(v2, v7);
        const T v9 = op_is_above(v7, v2);
        const T v10 = op_plus(v7, v2);
        const T v11 = op_select(v9, v2, v10);
        const T v12 = op_select(v8, v7, v11);
        y[0] = v12;
    }
};

struct clamp_gradients {
    static constexpr int INPUTS = 5, OUTPUTS = 3, READS = 0b10111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[4];
        const T v4 = op_is_above(v0, v1);
        const T v5 = op_is_above(v2, v0);
        const T v6 = op_times(v4, v5);
        const T v7 = op_is_at_least(v1, v0);
        const T v8 = op_is_above(v2, v1);
        const T v9 = op_times(v7, v8);
        const T v10 = op_is_at_least(v0, v1);
        const T v11 = op_is_above(v1, v0);
        const T v12 = op_plus(v0, v1);
        const T v13 = op_select(v11, v1, v12);
        const T v14 = op_select(v10, v0, v13);
        const T v15 = op_is_at_least(v14, v2);
        const T v16 = op_times(v3, v6);
        const T v17 = T(0.0);
        const T v18 = op_select(v3, v16, v17);
        const T v19 = op_select(v6, v18, v17);
        const T v20 = op_times(v3, v9);
        const T v21 = op_select(v3, v20, v17);
        const T v22 = op_select(v9, v21, v17);
        const T v23 = op_times(v3, v15);
        const T v24 = op_select(v3, v23, v17);
        const T v25 = op_select(v15, v24, v17);
        y[0] = v19;
        y[1] = v22;
        y[2] = v25;
    }
};

struct floor_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_floor(v0);
        y[0] = v1;
    }
};

struct ceil_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_ceil(v0);
        y[0] = v1;
    }
};

struct trunc_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_trunc(v0);
        y[0] = v1;
    }
};

struct round_ties_even_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_round_ties_even(v0);
        y[0] = v1;
    }
};

struct round_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_round(v0);
        y[0] = v1;
    }
};

struct fract_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_trunc(v0);
        const T v2 = op_minus(v0, v1);
        y[0] = v2;
    }
};

struct signum_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_signum(v0);
        y[0] = v1;
    }
};

struct copysign_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_copysign(v0, v1);
        y[0] = v2;
    }
};

struct copysign_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1011;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[3];
        const T v3 = T(0.0);
        const T v4 = op_is_above(v0, v3);
        const T v5 = op_is_above(v3, v0);
        const T v6 = op_minus(v4, v5);
        const T v7 = op_signum(v1);
        const T v8 = op_times(v6, v7);
        const T v9 = op_times(v2, v8);
        const T v10 = op_select(v2, v9, v3);
        const T v11 = op_select(v8, v10, v3);
        const T v12 = op_times(v2, v3);
        const T v13 = op_select(v2, v12, v3);
        const T v14 = op_select(v3, v13, v3);
        y[0] = v11;
        y[1] = v14;
    }
};

struct rem_euclid_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_rem_euclid(v0, v1);
        y[0] = v2;
    }
};

struct rem_euclid_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = x[3];
        const T v4 = T(1.0);
        const T v5 = op_minus(v2, v0);
        const T v6 = op_over(v5, v1);
        const T v7 = op_round(v6);
        const T v8 = op_times(v3, v4);
        const T v9 = T(0.0);
        const T v10 = op_select(v3, v8, v9);
        const T v11 = op_select(v4, v10, v9);
        const T v12 = op_times(v3, v7);
        const T v13 = op_select(v3, v12, v9);
        const T v14 = op_select(v7, v13, v9);
        y[0] = v11;
        y[1] = v14;
    }
};

struct mul_add_value {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = op_mul_add(v0, v1, v2);
        y[0] = v3;
    }
};

struct to_degrees_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_to_degrees(v0);
        y[0] = v1;
    }
};

struct to_radians_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_to_radians(v0);
        y[0] = v1;
    }
};

struct is_above_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_is_above(v0, v1);
        y[0] = v2;
    }
};

struct is_at_least_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_is_at_least(v0, v1);
        y[0] = v2;
    }
};

struct is_equal_to_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_is_equal_to(v0, v1);
        y[0] = v2;
    }
};

struct select_value {
    static constexpr int INPUTS = 3, OUTPUTS = 1, READS = 0b111;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[2];
        const T v3 = op_select(v0, v1, v2);
        y[0] = v3;
    }
};

struct select_gradients {
    static constexpr int INPUTS = 5, OUTPUTS = 3, READS = 0b10001;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[4];
        const T v2 = T(0.0);
        const T v3 = T(1.0);
        const T v4 = op_is_equal_to(v0, v2);
        const T v5 = op_minus(v3, v4);
        const T v6 = op_times(v1, v2);
        const T v7 = op_select(v1, v6, v2);
        const T v8 = op_select(v2, v7, v2);
        const T v9 = op_times(v1, v5);
        const T v10 = op_select(v1, v9, v2);
        const T v11 = op_select(v5, v10, v2);
        const T v12 = op_times(v1, v4);
        const T v13 = op_select(v1, v12, v2);
        const T v14 = op_select(v4, v13, v2);
        y[0] = v8;
        y[1] = v11;
        y[2] = v14;
    }
};

struct scale_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_times(v0, v1);
        const T v3 = T(0.0);
        const T v4 = op_select(v0, v2, v3);
        y[0] = v4;
    }
};

struct chain_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_times(v0, v1);
        const T v3 = T(0.0);
        const T v4 = op_select(v0, v2, v3);
        const T v5 = op_select(v1, v4, v3);
        y[0] = v5;
    }
};

struct negated_value {
    static constexpr int INPUTS = 1, OUTPUTS = 1, READS = 0b1;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = op_negated(v0);
        y[0] = v1;
    }
};

struct plus_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_plus(v0, v1);
        y[0] = v2;
    }
};

struct minus_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_minus(v0, v1);
        y[0] = v2;
    }
};

struct times_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_times(v0, v1);
        y[0] = v2;
    }
};

struct over_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_over(v0, v1);
        y[0] = v2;
    }
};

struct over_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1011;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[3];
        const T v3 = T(1.0);
        const T v4 = op_over(v3, v1);
        const T v5 = op_over(v0, v1);
        const T v6 = op_over(v5, v1);
        const T v7 = op_negated(v6);
        const T v8 = op_times(v2, v4);
        const T v9 = T(0.0);
        const T v10 = op_select(v2, v8, v9);
        const T v11 = op_select(v4, v10, v9);
        const T v12 = op_times(v2, v7);
        const T v13 = op_select(v2, v12, v9);
        const T v14 = op_select(v7, v13, v9);
        y[0] = v11;
        y[1] = v14;
    }
};

struct modulo_value {
    static constexpr int INPUTS = 2, OUTPUTS = 1, READS = 0b11;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = op_modulo(v0, v1);
        y[0] = v2;
    }
};

struct modulo_gradients {
    static constexpr int INPUTS = 4, OUTPUTS = 2, READS = 0b1011;
    template <class T>
    static DEVICE void apply(const T* x, T* y) {
        const T v0 = x[0];
        const T v1 = x[1];
        const T v2 = x[3];
        const T v3 = T(1.0);
        const T v4 = op_modulo(v0, v1);
        const T v5 = op_minus(v4, v0);
        const T v6 = op_over(v5, v1);
        const T v7 = op_round(v6);
        const T v8 = op_times(v2, v3);
        const T v9 = T(0.0);
        const T v10 = op_select(v2, v8, v9);
        const T v11 = op_select(v3, v10, v9);
        const T v12 = op_times(v2, v7);
        const T v13 = op_select(v2, v12, v9);
        const T v14 = op_select(v7, v13, v9);
        y[0] = v11;
        y[1] = v14;
    }
};

#define EACH_FORMULA(X, T) \
    X(abs_value, T) \
    X(abs_gradients, T) \
    X(sign_value, T) \
    X(square_value, T) \
    X(square_gradients, T) \
    X(recip_value, T) \
    X(recip_gradients, T) \
    X(sqrt_value, T) \
    X(sqrt_gradients, T) \
    X(rsqrt_value, T) \
    X(rsqrt_gradients, T) \
    X(cbrt_value, T) \
    X(cbrt_gradients, T) \
    X(powf_value, T) \
    X(powf_gradients, T) \
    X(exp_value, T) \
    X(exp2_value, T) \
    X(exp2_gradients, T) \
    X(exp_m1_value, T) \
    X(exp_m1_gradients, T) \
    X(ln_value, T) \
    X(ln_gradients, T) \
    X(ln_1p_value, T) \
    X(ln_1p_gradients, T) \
    X(log2_value, T) \
    X(log2_gradients, T) \
    X(log10_value, T) \
    X(log10_gradients, T) \
    X(log_value, T) \
    X(log_gradients, T) \
    X(sin_value, T) \
    X(sin_gradients, T) \
    X(cos_value, T) \
    X(cos_gradients, T) \
    X(tan_value, T) \
    X(tan_gradients, T) \
    X(asin_value, T) \
    X(asin_gradients, T) \
    X(acos_value, T) \
    X(acos_gradients, T) \
    X(atan_value, T) \
    X(atan_gradients, T) \
    X(atan2_value, T) \
    X(atan2_gradients, T) \
    X(hypot_value, T) \
    X(hypot_gradients, T) \
    X(sinh_value, T) \
    X(sinh_gradients, T) \
    X(cosh_value, T) \
    X(cosh_gradients, T) \
    X(tanh_value, T) \
    X(tanh_gradients, T) \
    X(asinh_value, T) \
    X(asinh_gradients, T) \
    X(acosh_value, T) \
    X(acosh_gradients, T) \
    X(atanh_value, T) \
    X(atanh_gradients, T) \
    X(erf_value, T) \
    X(erf_gradients, T) \
    X(relu_value, T) \
    X(relu_gradients, T) \
    X(leaky_relu_value, T) \
    X(leaky_relu_gradients, T) \
    X(elu_value, T) \
    X(elu_gradients, T) \
    X(sigmoid_value, T) \
    X(sigmoid_gradients, T) \
    X(silu_value, T) \
    X(silu_gradients, T) \
    X(softplus_value, T) \
    X(softplus_gradients, T) \
    X(gelu_value, T) \
    X(gelu_gradients, T) \
    X(gelu_tanh_value, T) \
    X(gelu_tanh_gradients, T) \
    X(maximum_value, T) \
    X(maximum_gradients, T) \
    X(minimum_value, T) \
    X(minimum_gradients, T) \
    X(max_value, T) \
    X(max_gradients, T) \
    X(min_value, T) \
    X(min_gradients, T) \
    X(clamp_value, T) \
    X(clamp_gradients, T) \
    X(floor_value, T) \
    X(ceil_value, T) \
    X(trunc_value, T) \
    X(round_ties_even_value, T) \
    X(round_value, T) \
    X(fract_value, T) \
    X(signum_value, T) \
    X(copysign_value, T) \
    X(copysign_gradients, T) \
    X(rem_euclid_value, T) \
    X(rem_euclid_gradients, T) \
    X(mul_add_value, T) \
    X(to_degrees_value, T) \
    X(to_radians_value, T) \
    X(is_above_value, T) \
    X(is_at_least_value, T) \
    X(is_equal_to_value, T) \
    X(select_value, T) \
    X(select_gradients, T) \
    X(scale_value, T) \
    X(chain_value, T) \
    X(negated_value, T) \
    X(plus_value, T) \
    X(minus_value, T) \
    X(times_value, T) \
    X(over_value, T) \
    X(over_gradients, T) \
    X(modulo_value, T) \
    X(modulo_gradients, T)

#define EACH_PRIMITIVE(X) \
    X(0, abs, 1) \
    X(4, sqrt, 1) \
    X(6, cbrt, 1) \
    X(7, powf, 2) \
    X(8, exp, 1) \
    X(9, exp2, 1) \
    X(10, exp_m1, 1) \
    X(11, ln, 1) \
    X(12, ln_1p, 1) \
    X(13, log2, 1) \
    X(14, log10, 1) \
    X(16, sin, 1) \
    X(17, cos, 1) \
    X(18, tan, 1) \
    X(19, asin, 1) \
    X(20, acos, 1) \
    X(21, atan, 1) \
    X(22, atan2, 2) \
    X(23, hypot, 2) \
    X(24, sinh, 1) \
    X(25, cosh, 1) \
    X(26, tanh, 1) \
    X(27, asinh, 1) \
    X(28, acosh, 1) \
    X(29, atanh, 1) \
    X(30, erf, 1) \
    X(41, max, 2) \
    X(42, min, 2) \
    X(44, floor, 1) \
    X(45, ceil, 1) \
    X(46, trunc, 1) \
    X(47, round_ties_even, 1) \
    X(48, round, 1) \
    X(50, signum, 1) \
    X(51, copysign, 2) \
    X(52, rem_euclid, 2) \
    X(53, mul_add, 3) \
    X(54, to_degrees, 1) \
    X(55, to_radians, 1) \
    X(56, is_above, 2) \
    X(57, is_at_least, 2) \
    X(58, is_equal_to, 2) \
    X(59, select, 3) \
    X(62, negated, 1) \
    X(63, plus, 2) \
    X(64, minus, 2) \
    X(65, times, 2) \
    X(66, over, 2) \
    X(67, modulo, 2)
