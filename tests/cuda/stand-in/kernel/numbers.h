// CUDA's math library and numeric intrinsics, on top of the host's. The last digits differ from a GPU's.
#pragma once

#define STAND_IN_LIBM(name, Parameters, arguments)       \
    extern "C" double name Parameters(double) noexcept;  \
    extern "C" float name##f Parameters(float) noexcept; \
    inline float name Parameters(float) { return name##f arguments; }
#define STAND_IN_X(T) (T x)
#define STAND_IN_XY(T) (T x, T y)
#define STAND_IN_XYZ(T) (T x, T y, T z)
#define STAND_IN_XN(T) (T x, int n)
#define STAND_IN_1(name) STAND_IN_LIBM(name, STAND_IN_X, (x))
#define STAND_IN_2(name) STAND_IN_LIBM(name, STAND_IN_XY, (x, y))
STAND_IN_1(exp) STAND_IN_1(exp2) STAND_IN_1(exp10) STAND_IN_1(expm1) STAND_IN_1(sqrt) STAND_IN_1(cbrt)
STAND_IN_1(log) STAND_IN_1(log2) STAND_IN_1(log10) STAND_IN_1(log1p) STAND_IN_1(fabs)
STAND_IN_1(sin) STAND_IN_1(cos) STAND_IN_1(tan) STAND_IN_1(asin) STAND_IN_1(acos) STAND_IN_1(atan)
STAND_IN_1(sinh) STAND_IN_1(cosh) STAND_IN_1(tanh) STAND_IN_1(asinh) STAND_IN_1(acosh) STAND_IN_1(atanh)
STAND_IN_1(erf) STAND_IN_1(erfc) STAND_IN_1(lgamma) STAND_IN_1(tgamma)
STAND_IN_1(floor) STAND_IN_1(ceil) STAND_IN_1(trunc) STAND_IN_1(round) STAND_IN_1(rint) STAND_IN_1(nearbyint)
STAND_IN_2(pow) STAND_IN_2(atan2) STAND_IN_2(hypot) STAND_IN_2(fmod) STAND_IN_2(remainder)
STAND_IN_2(fmin) STAND_IN_2(fmax) STAND_IN_2(copysign) STAND_IN_2(nextafter)
STAND_IN_LIBM(fma, STAND_IN_XYZ, (x, y, z))
STAND_IN_LIBM(ldexp, STAND_IN_XN, (x, n))
STAND_IN_LIBM(scalbn, STAND_IN_XN, (x, n))

#define STAND_IN_DERIVED(name, formula)                \
    inline double name(double x) { return formula; }   \
    inline float name##f(float x) { return name(double(x)); } \
    inline float name(float x) { return name##f(x); }
STAND_IN_DERIVED(rsqrt, 1 / sqrt(x))
STAND_IN_DERIVED(normcdf, 0.5 * erfc(-0.7071067811865476 * x))
STAND_IN_DERIVED(sinpi, sin(3.141592653589793 * remainder(x, 2.0)))
STAND_IN_DERIVED(cospi, cos(3.141592653589793 * remainder(x, 2.0)))

// `sincos` is renamed so that it writes through instrumented code, not through the host library.
#define STAND_IN_FLOAT(T)                                                                  \
    inline void stand_in_sincos(T x, T* sine, T* cosine) { *sine = sin(x), *cosine = cos(x); } \
    inline void sincospi(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }    \
    inline bool isnan(T x) { return __builtin_isnan(x); }                                  \
    inline bool isinf(T x) { return __builtin_isinf(x); }                                  \
    inline bool isfinite(T x) { return __builtin_isfinite(x); }                            \
    inline bool signbit(T x) { return __builtin_signbit(x); }                              \
    inline T abs(T x) { return fabs(x); }                                                  \
    inline T min(T x, T y) { return fmin(x, y); }                                          \
    inline T max(T x, T y) { return fmax(x, y); }
STAND_IN_FLOAT(float)
STAND_IN_FLOAT(double)
#define sincos stand_in_sincos
#define sincosf stand_in_sincos
#define sincospif sincospi

inline float __expf(float x) { return expf(x); }
inline float __logf(float x) { return logf(x); }
inline float __fdividef(float x, float y) { return x / y; }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }

// These are never fused with a neighbouring operation.
#define STAND_IN_ROUNDED(T, name, op) \
    inline T name(T x, T y) { T result = x op y; asm("" : "+x"(result)); return result; }
STAND_IN_ROUNDED(float, __fadd_rn, +) STAND_IN_ROUNDED(float, __fsub_rn, -)
STAND_IN_ROUNDED(float, __fmul_rn, *) STAND_IN_ROUNDED(float, __fdiv_rn, /)
STAND_IN_ROUNDED(double, __dadd_rn, +) STAND_IN_ROUNDED(double, __dsub_rn, -)
STAND_IN_ROUNDED(double, __dmul_rn, *) STAND_IN_ROUNDED(double, __ddiv_rn, /)

#define STAND_IN_BITS(name, To, From) inline To name(From x) { return __builtin_bit_cast(To, x); }
STAND_IN_BITS(__float_as_uint, unsigned, float) STAND_IN_BITS(__uint_as_float, float, unsigned)
STAND_IN_BITS(__float_as_int, int, float) STAND_IN_BITS(__int_as_float, float, int)
STAND_IN_BITS(__double_as_longlong, long long, double) STAND_IN_BITS(__longlong_as_double, double, long long)

#define STAND_IN_INTEGER(T)                           \
    inline T min(T x, T y) { return x < y ? x : y; }  \
    inline T max(T x, T y) { return x > y ? x : y; }
STAND_IN_INTEGER(int) STAND_IN_INTEGER(unsigned) STAND_IN_INTEGER(long) STAND_IN_INTEGER(unsigned long)
STAND_IN_INTEGER(long long) STAND_IN_INTEGER(unsigned long long)
extern "C" int abs(int) noexcept;
extern "C" long long llabs(long long) noexcept;
inline long long abs(long long x) { return llabs(x); }

inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    return (unsigned __int128)x * y >> 64;
}
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
