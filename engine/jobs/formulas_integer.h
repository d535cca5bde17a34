/* The part of formulas.h for integers. Arithmetic wraps around, and no division traps. */

TT_SHARED bool has_minus_sign(Number x)
{
    return x < 1 && x != 0; /* Not `x < 0`, which compilers warn of where Number is unsigned. */
}

TT_SHARED Number magnitude(Number x)
{
    return has_minus_sign(x) ? -x : x;
}

TT_SHARED bool is_infinite(Number x)
{
    return false;
}

TT_SHARED Number multiply_add(Number a, Number b, Number addend)
{
    return a * b + addend;
}

TT_SHARED bool is_modest(Number x)
{
    return sizeof(Number) == 8 ? (uint64_t)x + (1ULL << 51) < 1ULL << 52 : fabs((double)x) < 0x1p31;
}

/* Doubles hold these exactly, and unlike integer division theirs vectorises. */
TT_SHARED bool is_easy_division(Number a, Number b)
{
    return (b != 0) & is_modest(a) & is_modest(b);
}

typedef union {
    double real;
    int64_t bits;
} DoubleBits;

/* Only AVX-512 converts vectors of 64-bit integers. But from 2^52 to 2^53, a double's bits count as it does.
 */
TT_SHARED int64_t divided_as_doubles(int64_t a, int64_t b)
{
    const DoubleBits zero = {0x1.8p52};
    DoubleBits x = zero, y = zero;
    x.bits += a;
    y.bits += b;
    x.real = trunc((x.real - zero.real) / (y.real - zero.real)) + zero.real;
    return x.bits - zero.bits;
}

TT_SHARED Number truncated_quotient(Number a, Number b, bool is_easy)
{
    if (is_easy)
        return sizeof(Number) == 8 ? (Number)divided_as_doubles(a, b) : (Number)(int32_t)((double)a / b);
    return b == 0 ? 0 : has_minus_sign(b) && b == (Number)-1 ? -a : a / b;
}

TT_SHARED Number truncated_remainder(Number a, Number b, bool is_easy)
{
    return a - truncated_quotient(a, b, is_easy) * b;
}

TT_SHARED bool has_wrong_sign(Number rest, Number divisor)
{
    return (rest != 0) & (has_minus_sign(rest) != has_minus_sign(divisor));
}

TT_SHARED Number floored_quotient(Number a, Number b, bool is_easy)
{
    return truncated_quotient(a, b, is_easy) - has_wrong_sign(truncated_remainder(a, b, is_easy), b);
}

TT_SHARED Number floored_remainder(Number a, Number b, bool is_easy)
{
    const Number rest = truncated_remainder(a, b, is_easy);
    return rest + (has_wrong_sign(rest, b) ? b : 0);
}

TT_SHARED Number whole_power(Number base, Number exponent)
{
    if (has_minus_sign(exponent))
        return magnitude(base) != 1 ? 0 : exponent & 1 ? base : 1;
    Number power = 1;
    for (; exponent != 0; exponent >>= 1, base *= base)
        power *= exponent & 1 ? base : 1;
    return power;
}

TT_SHARED bool shifts_everything_out(Number places)
{
    return has_minus_sign(places) | (places >= (Number)(8 * sizeof(Number)));
}

TT_SHARED Number shifted_left(Number x, Number places)
{
    if (shifts_everything_out(places))
        return 0;
    return sizeof(Number) < 8 ? (Number)((uint32_t)x << places) : (Number)((uint64_t)x << places);
}

TT_SHARED Number shifted_right(Number x, Number places)
{
    const Number shifted = x >> (places & (8 * sizeof(Number) - 1));
    return shifts_everything_out(places) ? -(Number)has_minus_sign(x) : shifted;
}

/* Of a number that is not 0. */
TT_SHARED int trailing_zeros(uint64_t bits)
{
#ifdef __CUDA_ARCH__
    return __ffsll((long long)bits) - 1;
#else
    return __builtin_ctzll(bits);
#endif
}

/* Stein's method, which needs no division. */
TT_SHARED Number common_divisor(Number a, Number b)
{
    uint64_t odd = has_minus_sign(a) ? 0 - (uint64_t)a : (uint64_t)a;
    uint64_t other = has_minus_sign(b) ? 0 - (uint64_t)b : (uint64_t)b;
    if (odd == 0 || other == 0)
        return (Number)(odd | other);
    const int twos = trailing_zeros(odd | other);
    odd >>= trailing_zeros(odd);
    other >>= trailing_zeros(other);
    while (odd != other) {
        const int64_t gap = (int64_t)(other - odd);
        odd = other < odd ? other : odd;
        other = (uint64_t)(gap < 0 ? -gap : gap) >> trailing_zeros((uint64_t)gap);
    }
    return (Number)(odd << twos);
}

TT_SHARED Number common_multiple(Number a, Number b)
{
    const Number quotient = truncated_quotient(a, common_divisor(a, b), false);
    /* PyTorch multiplies narrow integers as ints, so only a wide product wraps before it loses its sign. */
    return sizeof(Number) < 4 ? magnitude(quotient) * magnitude(b) : magnitude(quotient * b);
}
