/* ints beyond 64 bits, on GMP. Each result is counted and charged for before it is computed. */
#include <gmp.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "interp/types/number.h"
#include "runtime/blocks.h"

_Static_assert(GMP_NUMB_BITS == 64, "a small int's magnitude is one limb");

enum {
    MOST_DECIMAL_DIGITS = 4300,
    MOST_LIMBS = INT_MAX / GMP_NUMB_BITS,
    MOST_SPARE_LIMBS = 1024,
    CALL_WORK = 40,
    DIVISION_FACTOR = 6,
};

typedef struct {
    Counted header;
    mpz_t number; /* GMP may only read it. */
    mp_limb_t limbs[];
} BigInt;

/* GMP writes only to these, so that it seldom allocates, and nothing of its own is lost in a raise. */
static mpz_t result, spare;

__attribute__((constructor)) static void prepare_results(void)
{
    mpz_inits(result, spare, NULL);
}

/* Raises unless there is room for a result of so many limbs, and time for so much work. */
static inline void afford(double limbs, double work)
{
    if (limbs > MOST_SPARE_LIMBS) {
        const size_t bytes = limbs < MOST_LIMBS ? (size_t)limbs * sizeof(mp_limb_t) : SIZE_MAX;
        tt_count_bytes(bytes);
        tt_uncount_bytes(bytes);
    }
    tt_charge(CALL_WORK + (int64_t)(limbs + work));
}

static inline BigInt *new_big(size_t limbs)
{
    BigInt *big = tt_new_in_line(sizeof(BigInt) + limbs * sizeof(mp_limb_t), NULL);
    big->header.face = &py_int_type;
    return big;
}

static inline Value finished(BigInt *big, size_t limbs, bool is_negative)
{
    *big->number = *(mpz_t)MPZ_ROINIT_N(big->limbs, is_negative ? -(int)limbs : (int)limbs);
    return py_object(big);
}

static inline Value take_result(void)
{
    const size_t count = mpz_size(result);
    const bool is_negative = mpz_sgn(result) < 0;
    const uint64_t lowest = mpz_getlimbn(result, 0);
    if (count <= 1 && lowest <= (uint64_t)INT64_MAX + is_negative)
        return py_int((int64_t)(is_negative ? -lowest : lowest));
    BigInt *big = new_big(count);
    memcpy(big->limbs, mpz_limbs_read(result), count * sizeof(mp_limb_t));
    if (count > MOST_SPARE_LIMBS)
        mpz_realloc2(result, 0);
    return finished(big, count, is_negative);
}

/* Where a small int is dressed up as a big one. */
typedef struct {
    mpz_t number;
    mp_limb_t limb;
} Costume;

static inline mpz_srcptr number_in(Costume *costume, Value integer)
{
    if (integer.tag == PY_OBJECT)
        return ((const BigInt *)integer.object)->number;
    costume->limb = py_magnitude(integer.integer);
    *costume->number = *(mpz_t)MPZ_ROINIT_N(&costume->limb, (integer.integer > 0) - (integer.integer < 0));
    return costume->number;
}

/* It lasts to the end of the enclosing block. */
#define NUMBER_OF(integer) number_in(&(Costume){0}, integer)

static inline double limbs_of(mpz_srcptr number)
{
    return (int)mpz_size(number);
}

static double limbs_for(double bits)
{
    return bits / GMP_NUMB_BITS + 1;
}

/* Schoolbook for short factors, Karatsuba for long ones. */
static double product_work(double a_limbs, double b_limbs)
{
    const double shorter = a_limbs < b_limbs ? a_limbs : b_limbs;
    return (a_limbs < b_limbs ? b_limbs : a_limbs) * (shorter < 100 ? shorter : 7 * pow(shorter, 0.585));
}

Value py_int_from_unsigned(uint64_t integer)
{
    mpz_set_ui(result, integer);
    return take_result();
}

bool py_int_to_unsigned(Value integer, uint64_t *converted)
{
    if (py_int_sign(integer) < 0 || py_int_bit_length(integer) > 64)
        return false;
    *converted = mpz_getlimbn(NUMBER_OF(integer), 0);
    return true;
}

Value py_int_from_digits(const char *digits, int base)
{
    const size_t count = strlen(digits);
    const double bits = (double)count * log2(base);
    if (bits < 63)
        return py_int(strtoll(digits, NULL, base));
    if ((base & (base - 1)) != 0 && count > MOST_DECIMAL_DIGITS)
        tt_raise(TT_VALUE_ERROR,
                 "Exceeds the limit (%d digits) for integer string conversion: value has %zu digits; use "
                 "sys.set_int_max_str_digits() to increase the limit",
                 MOST_DECIMAL_DIGITS, count);
    afford(limbs_for(bits), (double)count * limbs_for(bits));
    mpz_set_str(result, digits, base);
    return take_result();
}

Value py_int_from_double(double real)
{
    if (isnan(real))
        tt_raise(TT_VALUE_ERROR, "cannot convert float NaN to integer");
    if (isinf(real))
        tt_raise(TT_OVERFLOW_ERROR, "cannot convert float infinity to integer");
    if (real >= -0x1p63 && real < 0x1p63)
        return py_int((int64_t)real);
    mpz_set_d(result, real);
    return take_result();
}

int py_int_sign(Value integer)
{
    return mpz_sgn(NUMBER_OF(integer));
}

int64_t py_int_bit_length(Value integer)
{
    if (py_is_small(integer))
        return integer.integer ? 64 - __builtin_clzll(py_magnitude(integer.integer)) : 0;
    return (int64_t)mpz_sizeinbase(NUMBER_OF(integer), 2);
}

int64_t py_big_count_ones(Value integer)
{
    mpz_srcptr number = NUMBER_OF(integer);
    tt_charge((int64_t)mpz_size(number));
    return mpz_sgn(number) ? (int64_t)mpn_popcount(mpz_limbs_read(number), (mp_size_t)mpz_size(number)) : 0;
}

uint64_t py_big_hash(Value integer)
{
    mpz_srcptr number = NUMBER_OF(integer);
    tt_charge(PY_ITEM_WORK * (int64_t)mpz_size(number));
    return py_signed_hash(mpz_tdiv_ui(number, PY_HASH_MODULUS), mpz_sgn(number) < 0);
}

/* GMP's own conversions truncate. This rounds once: the leading bits have some to spare, the last of which
 * says whether anything follows them. */
static double nearest_double(uint64_t leading, bool is_inexact, int64_t exponent, bool is_negative)
{
    const double size = (double)ldexpl((long double)(leading | is_inexact), (int)exponent);
    return is_negative ? -size : size;
}

double py_int_to_double(Value integer)
{
    if (py_is_small(integer))
        return (double)integer.integer;
    mpz_srcptr number = NUMBER_OF(integer);
    const mp_bitcnt_t dropped = mpz_sizeinbase(number, 2) - 64;
    tt_charge((int64_t)mpz_size(number));
    mpz_tdiv_q_2exp(result, number, dropped);
    const double real = nearest_double(mpz_getlimbn(result, 0), mpz_scan1(number, 0) < dropped,
                                       (int64_t)dropped, mpz_sgn(number) < 0);
    if (isinf(real))
        tt_raise(TT_OVERFLOW_ERROR, "int too large to convert to float");
    return real;
}

static Value true_quotient(mpz_srcptr a, mpz_srcptr b)
{
    const int64_t exponent = (int64_t)mpz_sizeinbase(a, 2) - (int64_t)mpz_sizeinbase(b, 2) - 63;
    const double limbs = fmax(limbs_of(a), limbs_of(b)) + 1;
    afford(2 * limbs, DIVISION_FACTOR * 2 * limbs);
    mpz_mul_2exp(spare, exponent < 0 ? a : b, (mp_bitcnt_t)llabs(exponent));
    mpz_tdiv_qr(result, spare, exponent < 0 ? spare : a, exponent < 0 ? b : spare);
    const double real = nearest_double(mpz_getlimbn(result, 0), mpz_sgn(spare) != 0, exponent,
                                       (mpz_sgn(a) < 0) != (mpz_sgn(b) < 0));
    if (isinf(real))
        tt_raise(TT_OVERFLOW_ERROR, "integer division result too large for a float");
    return py_float(real);
}

static Value power(Value base, Value exponent)
{
    if (py_is_small(base) && py_magnitude(base.integer) <= 1) {
        const bool stays = base.integer == 0 ? py_int_sign(exponent) > 0 : mpz_tstbit(NUMBER_OF(exponent), 0);
        return py_int(stays ? base.integer : 1);
    }
    const double bits =
        py_is_small(base) ? log2(fabs((double)base.integer)) : (double)py_int_bit_length(base);
    const double limbs = py_is_small(exponent) ? limbs_for(bits * (double)exponent.integer) : INFINITY;
    afford(limbs, product_work(limbs, limbs));
    mpz_pow_ui(result, NUMBER_OF(base), (unsigned long)exponent.integer);
    return take_result();
}

static Value shift(BinaryOp op, mpz_srcptr number, Value count)
{
    const double bits = py_is_small(count) ? (double)count.integer : INFINITY;
    if (mpz_sgn(number) == 0 || (op == PY_SHIFT_RIGHT && bits > limbs_of(number) * GMP_NUMB_BITS))
        return py_int(mpz_sgn(number) < 0 ? -1 : 0);
    if (bits > 0x1p65)
        tt_raise(TT_OVERFLOW_ERROR, "too many digits in integer");
    afford(limbs_of(number) + (op == PY_SHIFT_LEFT ? limbs_for(bits) : 0), 0);
    (op == PY_SHIFT_LEFT ? mpz_mul_2exp : mpz_fdiv_q_2exp)(result, number, (mp_bitcnt_t)count.integer);
    return take_result();
}

static inline Value combine(void (*operation)(mpz_ptr, mpz_srcptr, mpz_srcptr), mpz_srcptr a, mpz_srcptr b,
                            double work)
{
    afford(limbs_of(a) + limbs_of(b), work);
    operation(result, a, b);
    return take_result();
}

/* The commonest operation is spared the copy, if the sum can only grow. */
static inline Value add(mpz_srcptr longer, mpz_srcptr shorter)
{
    const size_t count = mpz_size(longer);
    if (count < 2 || mpz_sgn(longer) != mpz_sgn(shorter))
        return combine(mpz_add, longer, shorter, 0);
    tt_charge(CALL_WORK + (int64_t)count);
    BigInt *sum = new_big(count + 1);
    sum->limbs[count] =
        mpn_add(sum->limbs, longer->_mp_d, (mp_size_t)count, shorter->_mp_d, (mp_size_t)mpz_size(shorter));
    return finished(sum, count + sum->limbs[count], mpz_sgn(longer) < 0);
}

static Value floor_division(BinaryOp op, mpz_srcptr a, mpz_srcptr b)
{
    const double places = limbs_of(a) > limbs_of(b) ? limbs_of(a) - limbs_of(b) + 1 : 1;
    if (mpz_size(b) > 1 || mpz_sgn(b) < 0)
        return combine(op == PY_MODULO ? mpz_fdiv_r : mpz_fdiv_q, a, b,
                       DIVISION_FACTOR * places * limbs_of(b));
    afford(places, DIVISION_FACTOR * places);
    (op == PY_MODULO ? mpz_fdiv_r_ui : mpz_fdiv_q_ui)(result, a, mpz_getlimbn(b, 0));
    return take_result();
}

Value py_big_falling_product(int32_t top, int count)
{
    const double limbs = limbs_for(count * (double)py_int_bit_length(py_int(top)));
    afford(limbs, limbs * limbs);
    mpz_bin_uiui(result, (unsigned long)top, (unsigned long)count);
    mpz_fac_ui(spare, (unsigned long)count);
    mpz_mul(result, result, spare);
    return take_result();
}

Value py_big_binary(BinaryOp op, Value left, Value right)
{
    Costume costumes[2];
    mpz_srcptr a = number_in(&costumes[0], left), b = number_in(&costumes[1], right);
    switch (op) {
    case PY_ADD:
        return mpz_size(a) < mpz_size(b) ? add(b, a) : add(a, b);
    case PY_SUBTRACT:
        return combine(mpz_sub, a, b, 0);
    case PY_AND:
        return combine(mpz_and, a, b, 0);
    case PY_OR:
        return combine(mpz_ior, a, b, 0);
    case PY_XOR:
        return combine(mpz_xor, a, b, 0);
    case PY_MULTIPLY:
        return combine(mpz_mul, a, b, product_work(limbs_of(a), limbs_of(b)));
    case PY_DIVIDE:
        return true_quotient(a, b);
    case PY_FLOOR_DIVIDE:
    case PY_MODULO:
        return floor_division(op, a, b);
    case PY_POWER:
        return power(left, right);
    case PY_SHIFT_LEFT:
    case PY_SHIFT_RIGHT:
        return shift(op, a, right);
    default:
        tt_charge((int64_t)mpz_size(a));
        return py_compared(op, mpz_cmp(a, b));
    }
}

Value py_big_common_divisor(Value a, Value b)
{
    mpz_srcptr x = NUMBER_OF(a), y = NUMBER_OF(b);
    const double limbs = fmax(limbs_of(x), limbs_of(y));
    return combine(mpz_gcd, x, y, GMP_NUMB_BITS * limbs * limbs);
}

static _Noreturn void refuse_long_decimal(void)
{
    tt_raise(TT_VALUE_ERROR,
             "Exceeds the limit (%d digits) for integer string conversion; use sys.set_int_max_str_digits() "
             "to increase the limit",
             MOST_DECIMAL_DIGITS);
}

void py_append_digits(Text *out, Value integer, int base)
{
    if (py_is_small(integer)) {
        char digits[64], *const end = digits + sizeof digits;
        char *start = py_write_digits(end, py_magnitude(integer.integer), (unsigned)base);
        if (start == end)
            *--start = '0';
        tt_append_bytes(out, start, (size_t)(end - start));
        return;
    }
    mpz_srcptr number = NUMBER_OF(integer);
    const size_t most = mpz_sizeinbase(number, base); /* It may be one too many. */
    if (base == 10 && most > MOST_DECIMAL_DIGITS + 1)
        refuse_long_decimal();
    afford(0,
           base == 10 ? DIVISION_FACTOR * limbs_of(number) * limbs_of(number) : PY_ITEM_WORK * (double)most);
    const char *digits = mpz_get_str(tt_scratch(most + 2, 1), base, number) + (mpz_sgn(number) < 0);
    if (base == 10 && strlen(digits) > MOST_DECIMAL_DIGITS)
        refuse_long_decimal();
    tt_append_bytes(out, digits, strlen(digits));
}

Value py_power_modulo(Value base, Value exponent, Value modulus)
{
    if (py_int_sign(modulus) == 0)
        tt_raise(TT_VALUE_ERROR, "pow() 3rd argument cannot be 0");
    if (py_int_bit_length(modulus) == 1)
        return py_int(0);
    mpz_srcptr divisor = NUMBER_OF(modulus), factor = NUMBER_OF(py_binary(PY_MODULO, base, modulus));
    const double steps =
        (double)py_int_bit_length(exponent) + (py_int_sign(exponent) < 0 ? GMP_NUMB_BITS : 0);
    afford(limbs_of(divisor),
           fmin(steps * (PY_ITEM_WORK + DIVISION_FACTOR * limbs_of(divisor) * limbs_of(divisor)), 0x1p60));
    if (py_int_sign(exponent) < 0 && !mpz_invert(result, factor, divisor))
        tt_raise(TT_VALUE_ERROR, "base is not invertible for the given modulus");
    mpz_powm(result, factor, NUMBER_OF(exponent), divisor);
    mpz_fdiv_r(result, result, divisor);
    return take_result();
}
