# %% int-overflow-into-big
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: 2 ** 63 - 1 + 1, lambda: -2 ** 63 - 1, lambda: -(-2 ** 63), lambda: abs(-2 ** 63))
show(lambda: -2 ** 63 // -1, lambda: -2 ** 63 % -1, lambda: 3037000500 * 3037000500)
show(lambda: 1 << 63, lambda: -1 << 63, lambda: 5 >> 100, lambda: -5 >> 10 ** 30, lambda: 0 << 10 ** 30)
show(lambda: ~(2 ** 70), lambda: 2 ** 64 - 2 ** 64 + 1, lambda: (-1) ** (10 ** 30 + 1))
# %% big-arithmetic
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: divmod(-10 ** 30, 7), lambda: divmod(10 ** 30, -7 ** 25), lambda: 10 ** 30 / 3)
show(lambda: 10 ** 400 / 10 ** 399, lambda: 1 / 10 ** 320, lambda: (2 ** 53 + 1) / 1)
show(lambda: -2 ** 70 & 2 ** 80 - 1, lambda: -2 ** 70 | 5, lambda: 2 ** 70 ^ -1, lambda: -2 ** 70 - 1 >> 3)
show(lambda: float(2 ** 64 + 2 ** 11 + 1), lambda: int(1e25), lambda: 10 ** 20 * 0.5)
show(lambda: pow(3, 10 ** 20, 10 ** 9 + 7), lambda: pow(3, -1, 7), lambda: pow(2, 5, -7))
show(lambda: pow(2, -1, 4), lambda: pow(2, 3, 0), lambda: pow(2.0, 3, 5), lambda: pow(0, 0, 5))
show(lambda: pow(6, 3, 8))
show(lambda: hex(-2 ** 70), lambda: oct(2 ** 65), lambda: bin(2 ** 64 + 1), lambda: (2 ** 70).bit_length())
show(lambda: (-255).bit_count(), lambda: f"{10 ** 25:,}")
# %% big-limits
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: len(str(10 ** 4299)), lambda: str(10 ** 4300), lambda: int("1" * 4301))
show(lambda: len(hex(10 ** 5000)), lambda: float(10 ** 309), lambda: 10 ** 400 / 3, lambda: 10 ** 400 + 0.5)
# %% exact-comparison
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: 2 ** 53 + 1 == 2.0 ** 53, lambda: 2 ** 53 + 1 > 2.0 ** 53, lambda: 10 ** 400 < float("inf"))
show(lambda: 1e30 == 10 ** 30, lambda: -0.5 > -2 ** 70, lambda: 1 < float("nan"))
# %% hashes
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: hash(1.0), lambda: hash(-1), lambda: hash(2 ** 61), lambda: hash(-2 ** 100), lambda: hash(0.1))
show(lambda: hash(-1e300), lambda: hash(float("inf")), lambda: hash((1, 2.5, ())), lambda: hash(True))
show(lambda: hash(frozenset([1, 2, 30])), lambda: hash("ab") == hash("a" + "b"), lambda: hash([]))
show(lambda: hash((1, {})))
# %% arithmetic-errors
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: 1 / 0, lambda: 1 // False, lambda: 1.5 // 0, lambda: 1.5 % 0, lambda: divmod(1, 0))
show(lambda: divmod(1.0, 0), lambda: 0 ** -1, lambda: 2.0 ** 5000, lambda: 1 << -1, lambda: 1.0 & 1)
show(lambda: ~1.0, lambda: 1 @ 2, lambda: divmod("a", 1))
# %% int-from-text
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: int("1_000"), lambda: int("\t+12\n"), lambda: int("0x_ff", 0), lambda: int("0b11", 16))
show(lambda: int("z", 36), lambda: int("000", 0), lambda: int("１２"), lambda: int("-0o17", 8))
show(lambda: int("9" * 30))
show(lambda: int(""), lambda: int("1__0"), lambda: int("_1"), lambda: int("010", 0), lambda: int("1.0"))
show(lambda: int("- 1"), lambda: int("2", 2), lambda: int("1", 1), lambda: int(1, 2), lambda: int(None))
show(lambda: int([1]))
show(lambda: int(float("nan")), lambda: int(float("inf")), lambda: int())
# %% float-from-text
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: float(" 1_0.5e1 "), lambda: float("-Infinity"), lambda: float("NaN"), lambda: float(".5"))
show(lambda: float("1e999"), lambda: float(), lambda: float(True))
show(lambda: float(""), lambda: float("0x10"), lambda: float("1_.0"), lambda: float("1e"))
show(lambda: float("one"), lambda: float(None))
# %% float-repr
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: 2.0 ** -44, lambda: 1e23, lambda: 9007199254740993.0, lambda: 1.7976931348623157e308)
show(lambda: 2.2250738585072014e-308, lambda: 123456789012345.6, lambda: 1 / 3, lambda: 0.1 * 3)
show(lambda: 1e-13, lambda: 2.0 ** -30)
# %% float-methods
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: (2.0).is_integer(), lambda: (0.75).as_integer_ratio(), lambda: (-1e20).as_integer_ratio())
show(lambda: (1.5).real, lambda: (3).numerator, lambda: -0.0 % 5, lambda: -1 // float("inf"))
show(lambda: divmod(-7.5, 2))
# %% rounding
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: round(0.285, 2), lambda: round(1.005, 2), lambda: round(-0.4, 0), lambda: round(0.125, 2))
show(lambda: round(25.0, -1), lambda: round(25.01, -1), lambda: round(1e300, -299), lambda: round(1.5, 400))
show(lambda: round(15.0, -400))
show(lambda: round(35, -1), lambda: round(-25, -1), lambda: round(10 ** 30 // 7, -20), lambda: round(5, -100))
show(lambda: round(True), lambda: round(1e20), lambda: round(2.5, None), lambda: round("1"))
show(lambda: round(1.5, 1.0))
# %% compensated-sum
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: sum([0.1] * 10), lambda: sum([1e100, 1.0, -1e100]), lambda: sum([1, 2.5, True]))
show(lambda: sum([2 ** 62] * 4), lambda: sum([], 0.0), lambda: sum([1], start=2), lambda: sum(["a"], ""))
show(lambda: sum(["a"]), lambda: sum(3))
# %% number-formats
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: format(1234, "010,"), lambda: format(-1234.5, "012,.1f"), lambda: format(255, "#010_b"))
show(lambda: format(255, "#X"), lambda: format(65, "c"), lambda: format(5, "=+6"), lambda: format(5, "가^6"))
show(lambda: format(100.0, ".3"), lambda: format(1.0, ".3"), lambda: format(1e16, "#"))
show(lambda: format(1.0, "#.0f"), lambda: format(-0.001, "z.1f"), lambda: format(float("inf"), "08F"))
show(lambda: format(0.5, ".0f"), lambda: format(1e-7, "G"), lambda: format(1234567.0, ","))
show(lambda: format(1.5, "d"), lambda: format(1, ".2d"), lambda: format(1, "s"), lambda: format(1, ",x"))
show(lambda: format(1, ",_"), lambda: format(1.0, ".f"), lambda: format(1.0, "5.2ff"))
show(lambda: format(None, "5"), lambda: format([1], ".2f"))

# %% falling-products-and-short-divisors
import math
for top in (21, 300, 2**31 - 1, 2**31):
    print([math.perm(top, count) % (10**20 + 39) for count in (2, 21, 256, 257)])
for big in (math.factorial(25), math.factorial(25) + 1):
    for divisor in (1, 3, 8, -7, 1000003, 2**60 - 1, 2**60):
        print(divmod(big, divisor), divmod(-big, divisor))
