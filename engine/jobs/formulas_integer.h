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

TT_SHARED Number truncated_quotient(Number a, Number b)
{
    const bool negates = has_minus_sign(b) & (b == (Number)-1);
    const Number divisor = (b == 0) | negates ? 1 : b;
    /* A double holds narrower integers exactly, and unlike theirs its division vectorises. */
    const Number quotient = sizeof(Number) < 8 ? (Number)(int32_t)((double)a / divisor) : a / divisor;
    return negates ? -quotient : quotient;
}

TT_SHARED Number truncated_remainder(Number a, Number b)
{
    return a - truncated_quotient(a, b) * b;
}

TT_SHARED bool has_wrong_sign(Number rest, Number divisor)
{
    return (rest != 0) & (has_minus_sign(rest) != has_minus_sign(divisor));
}

TT_SHARED Number floored_quotient(Number a, Number b)
{
    return truncated_quotient(a, b) - has_wrong_sign(truncated_remainder(a, b), b);
}

TT_SHARED Number floored_remainder(Number a, Number b)
{
    const Number rest = truncated_remainder(a, b);
    return has_wrong_sign(rest, b) ? rest + b : rest;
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
    const int within = places & (8 * sizeof(Number) - 1);
    const Number shifted =
        sizeof(Number) < 8 ? (Number)((uint32_t)x << within) : (Number)((uint64_t)x << within);
    return shifts_everything_out(places) ? 0 : shifted;
}

TT_SHARED Number shifted_right(Number x, Number places)
{
    const Number shifted = x >> (places & (8 * sizeof(Number) - 1));
    return shifts_everything_out(places) ? -(Number)has_minus_sign(x) : shifted;
}

TT_SHARED Number common_divisor(Number a, Number b)
{
    while (b != 0) {
        const Number rest = truncated_remainder(a, b);
        a = b;
        b = rest;
    }
    return magnitude(a);
}

TT_SHARED Number common_multiple(Number a, Number b)
{
    return magnitude(truncated_quotient(a, common_divisor(a, b)) * b);
}
