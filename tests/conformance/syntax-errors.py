# %% curly-quotes
print(“hello”)
# %% curly-single
s = ‘a’
# %% no-break-space
x = 1 + 2
# %% full-width-bracket
print（1）
# %% dollar
x = $y
# %% question-mark
x?
# %% unclosed-bracket
x = [1, 2,
print(x)
# %% unclosed-at-end
print((1 + 2)
# %% unclosed-brace
d = {"a": 1
y = 2
# %% unmatched
x = (1 + 2))
# %% mismatched
x = [1, 2)
# %% mismatched-lines
x = f([1,
  2)
# %% missing-comma
x = [1 2 3]
# %% missing-comma-call
print("a" x)
# %% missing-comma-lines
x = f(a,
  b
  c)
# %% name-then-string
f(a "b")
# %% two-names
x y
# %% missing-colon-if
if 1
    pass
# %% missing-colon-for
for i in range(3)
    pass
# %% missing-colon-while
while 1
    pass
# %% missing-colon-def
def f()
    pass
# %% missing-colon-class
class A
    pass
# %% missing-colon-else
if 1:
    pass
else
    pass
# %% missing-colon-with
with a as b
    pass
# %% missing-colon-try
try
    pass
# %% missing-colon-except
try:
    pass
except ValueError
    pass
# %% missing-colon-inline
for i in x print(i)
# %% else-if
if 1:
    pass
else if 2:
    pass
# %% stray-else
x = 1
else:
    pass
# %% stray-colon
print(1):
# %% def-without-parentheses
def f:
    pass
# %% def-without-name
def (x):
    pass
# %% assign-in-if
if x = 3:
    pass
# %% assign-in-while
while x.y = 3:
    pass
# %% assign-in-if-subscript
if x[0] = 3 and y:
    pass
# %% assign-in-if-call
if len(x) = 3:
    pass
# %% assign-in-if-modulo
if x % 2 = 0:
    pass
# %% assign-in-index
x[x = 0]
# %% assign-in-list
[a = 1]
# %% assign-in-tuple
(a = 1, b = 2)
# %% assign-in-dict
{a = 1}
# %% assign-to-call
f(x) = 3
# %% assign-to-literal
1 = x
# %% assign-to-string
"a" = x
# %% assign-to-sum
a + b = 3
# %% assign-to-true
True = 1
# %% assign-to-none
None = 1
# %% assign-to-comparison
a < b = 1
# %% assign-to-tuple-item
a, 1 = 2, 3
# %% assign-to-first-item
f(), a = 2, 3
# %% assign-chained-literal
x = 1 = y
# %% assign-two-with-comma
a = 1, b = 2
# %% assign-to-hyphenated
my-var = 3
# %% assign-to-keyword
class = 3
# %% assign-to-lambda
lambda = 0.1
# %% assign-nothing
x =
# %% augment-call
f() += 1
# %% augment-tuple
a, b += 1
# %% increment
x++
# %% for-literal
for 1 in x:
    pass
# %% for-without-in
for i range(3):
    pass
# %% with-literal
with a as f():
    pass
# %% delete-call
del f()
# %% walrus-attribute
(a.b := 1)
# %% walrus-statement
a := 1
# %% print-statement
print "hello"
# %% print-statement-name
print x, y
# %% unexpected-indent
x = 1
    y = 2
# %% indent-first-line
x = 1
  x = 1
# %% unindent
if 1:
        x = 1
    y = 2
# %% tabs-and-spaces
if 1:
        x = 1
	y = 2
# %% no-block-if
if 1:
x = 1
# %% no-block-def
def f():
return 1
# %% no-block-class
class A:
# nothing
x = 1
# %% no-block-else
if 1:
    pass
else:
# %% no-block-elif
if 1:
    pass
elif 2:
pass
# %% no-block-with
with a:
pass
# %% no-block-except
try:
    pass
except:
pass
# %% try-alone
try:
    pass
x = 1
# %% except-comma
try:
    pass
except A, B:
    pass
# %% except-default-first
try:
    pass
except:
    pass
except A:
    pass
# %% unterminated
s = "abc
print(s)
# %% unterminated-apostrophe
print('it's')
# %% unterminated-triple
s = """abc
print(s)
# %% unterminated-f
s = f"abc
# %% f-unclosed-field
f"{x"
# %% f-empty-field
f"{}"
# %% f-single-brace
f"a}"
# %% f-bad-conversion
f"{x!z}"
# %% f-missing-comma
f"{a b}"
# %% f-bad-expression
f"{a +}"
# %% bad-escape
s = "C:\Users"
# %% short-escape
s = "\x4"
# %% leading-zero
x = 012
# %% digit-first
2x = 3
# %% implicit-product
y = 3x + 1
# %% bad-hexadecimal
x = 0xg
# %% bad-binary
x = 0b12
# %% trailing-underscore
x = 1_
# %% two-dots
x = 1.2.3
# %% after-backslash
x = 1 \ + 2
# %% positional-after-keyword
f(a=1, 2)
# %% repeated-keyword
f(a=1, a=2)
# %% keyword-expression
f(a.b=1)
# %% keyword-string
f("a"=1)
# %% keyword-without-value
f(a=)
# %% star-after-mapping
f(**a, *b)
# %% bare-generator
f(x for x in y, 1)
# %% double-comma
f(1,, 2)
# %% default-order
def f(a=1, b):
    pass
# %% duplicate-parameter
def f(a, a):
    pass
# %% bare-star
def f(*):
    pass
# %% after-keywords
def f(**k, a):
    pass
# %% conditional-without-else
x = 1 if y
# %% comprehension-else
[x for x in y if x else 0]
# %% comprehension-if-first
[x if x for x in y]
# %% comprehension-tuple
[a, b for a, b in c]
# %% dict-missing-value
{1: 2, 3}
# %% dict-empty-value
{1: }
# %% dict-missing-comma
{1: 2 3: 4}
# %% slice-in-call
f(1:2)
# %% slice-in-list
x = [:, 0]
# %% return-outside
return 1
# %% yield-outside
yield 1
# %% break-outside
break
# %% continue-outside
def f():
    continue
# %% nonlocal-missing
def f():
    nonlocal x
# %% nonlocal-module
nonlocal x
# %% global-late
def f():
    x = 1
    global x
# %% global-parameter
def f(x):
    global x
# %% starred-alone
*a = [1]
# %% starred-value
x = *a
# %% starred-twice
*a, *b = c
# %% import-from-backwards
import sqrt from math
# %% import-nothing
import
# %% double-ampersand
if a && b:
    pass
# %% bang
if !a:
    pass
# %% reversed-comparison
if a => b:
    pass
# %% slashes-comment
x = 1 // a comment here
# %% trailing-operator
x = 1 +
2
# %% leading-dot
x = y
.sum()
# %% prompt-pasted
>>> x = 1
# %% shell-command
pip install torch
# %% annotated-tuple
a, b: int = 1, 2
# %% comprehension-without-in
[i for i range(3)]
# %% number-then-constant
x = 3None
