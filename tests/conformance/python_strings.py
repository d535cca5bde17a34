# %% indexing
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "가나다라"[-1], lambda: "가a나b"[1:3], lambda: "가a나b다"[::-2], lambda: "abc"[10 ** 30:])
show(lambda: "abc"[True], lambda: "abc"[3], lambda: "abc"[1.0], lambda: "abc"[::0], lambda: "abc"["a":])
show(lambda: list(reversed("가b")))
# %% operators
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "ab" * 3, lambda: -1 * "ab", lambda: "a" * 2.0, lambda: "a" - "b", lambda: "a" < 1)
show(lambda: "é" > "z", lambda: 1 in "a", lambda: "" in "", lambda: 3 + "a", lambda: len("a\0b"))
# %% escapes
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "\x7f\x80\xa0\xad\u200b\U0001f600" + chr(0xd800), lambda: ascii("가é\U0001f600"), lambda: "a\0")
show(lambda: ord("\U0001f600"), lambda: chr(0x110000), lambda: ord("ab"), lambda: ord(1))
# %% searching
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "가나가나".find("나", 2), lambda: "abc".find("", 3), lambda: "abc".find("", 4))
show(lambda: "가나가".rfind("가"), lambda: "abc".rindex("z"), lambda: "aaaa".count("aa"), lambda: "가b".count(""))
show(lambda: "abc".find(1))
show(lambda: "abc".startswith("b", 1), lambda: "abc".endswith("b", 0, -1), lambda: "abc".startswith(["a"]))
show(lambda: "abc".startswith((1,)), lambda: "abc".removeprefix("ab"), lambda: "abc".removesuffix("x"))
# %% splitting
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: " a b  c ".split(None, 1), lambda: " a b  c ".rsplit(None, 1), lambda: "".split())
show(lambda: "".split(","), lambda: "a\u3000b".split(), lambda: "aaa".rsplit("aa"))
show(lambda: "a b".split(maxsplit=0), lambda: "a".split(""), lambda: "a".split(1))
show(lambda: "a\r\nb\rc\n\nd".splitlines(), lambda: "a\r\nb\n".splitlines(True))
show(lambda: "a=b=c".rpartition("="), lambda: "abc".partition("="), lambda: "abc".rpartition("="))
# %% joining-and-replacing
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "가".join(["a", "b"]), lambda: "".join(c for c in "ab"), lambda: "".join([1]), lambda: "".join(3))
show(lambda: "가b".replace("", "-"), lambda: "ab".replace("", "-", 2), lambda: "".replace("", "x"))
show(lambda: "a".replace(1, 2))
show(lambda: "abc".translate(str.maketrans("ab", "xy", "c")))
show(lambda: "abc".translate(str.maketrans({"a": "--"})), lambda: "a\tbc\td".expandtabs(4))
# %% trimming-and-padding
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "\t a\n".strip(), lambda: "가나가".strip("가"), lambda: "aa".strip("a"), lambda: "a".strip(1))
show(lambda: "a".center(4), lambda: "ab".center(5, "가"), lambda: "+1".zfill(4), lambda: "".zfill(2))
show(lambda: "a".ljust(3, "ab"))
# %% letters
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "Straße".upper(), lambda: "Straße".casefold(), lambda: "ΟΔΟΣ Σ".lower())
show(lambda: "it's a b2c".title(), lambda: "aB가".swapcase(), lambda: "élan VITAL".capitalize())
show(lambda: [s.isupper() for s in ("A1", "Ab", "1")], lambda: [s.istitle() for s in ("Ab Cd", "AB", "")])
show(lambda: "²".isdigit(), lambda: "²".isdecimal(), lambda: "½".isnumeric(), lambda: "가1".isalnum())
show(lambda: "_가1".isidentifier(), lambda: "1a".isidentifier(), lambda: "".isascii())
# %% percent
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "%5s|%-5s|%.1s" % ("가", "b", "xy"), lambda: "%+05d|% d|%.3d|%#x|%#o" % (5, 5, 5, 255, 8))
show(lambda: "%*.*f" % (7, 2, 1.0), lambda: "%c%c" % (65, "b"), lambda: "%a" % "é", lambda: "%s" % ((1, 2),))
show(lambda: "%d" % 10 ** 20, lambda: "x" % {})
show(lambda: "%d" % "a", lambda: "%x" % 1.5, lambda: "%f" % "a", lambda: "%s %s" % (1,))
show(lambda: "%s" % (1, 2), lambda: "x" % 1, lambda: "%y" % 1, lambda: "%" % (), lambda: "%(a)s" % 1)
show(lambda: "%(a)s" % {}, lambda: "100%!" % 1)
# %% format-method
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "{:{}.{}f}|{}".format(1.0, 6, 2, "a"))
show(lambda: "{0.real} {d[k]} {d[0]}".format(3, d={"k": 1, 0: 2}), lambda: "{{{}}}".format(1))
show(lambda: "{!a:>8}".format("é"), lambda: "{a}".format_map({"a": 1}), lambda: "{:05}".format("a"))
show(lambda: "{} {}".format(1), lambda: "{a}".format(), lambda: "{} {0}".format(1), lambda: "{".format())
show(lambda: "}".format(), lambda: "{0".format(1), lambda: "{!x}".format(1), lambda: "{:d}".format("a"))
show(lambda: "{:+}".format("a"), lambda: "{:.2f".format(1), lambda: "{:{:{}}}".format(1, 2, 3))
# %% bad-calls
def show(*attempts):
    for attempt in attempts:
        try: print(repr(attempt()))
        except Exception as error: print(type(error).__name__, error)
show(lambda: "a".upper(1), lambda: str.upper(1), lambda: "a".join(), lambda: len(), lambda: len(1))
show(lambda: print(1, sep=1), lambda: print(1, colour=2))
