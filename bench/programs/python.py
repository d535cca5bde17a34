# Plain Python, where the other side is CPython itself. N is about a thousand.
import collections
import functools
import itertools
numbers = [(i * 7919) % 1009 for i in range(N)]
reals = [number / 7 for number in numbers]
words = ["w" + str(number % 97) for number in numbers]
sentence = " ".join(words)
table = {word: len(word) for word in words}
grid = [[float(i + j) for j in range(12)] for i in range(12)]

def integer_loop():
    total = 0
    for i in range(N):
        total += i * i % 7
    return total

def float_loop():
    total = 0.0
    for real in reals:
        total = total * 0.5 + math.sqrt(real) - abs(real)
    return total

def collatz(number):
    steps = 0
    while number != 1:
        number = number // 2 if number % 2 == 0 else 3 * number + 1
        steps += 1
    return steps

def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def scaled(value, factor=2, *, offset=0):
    return value * factor + offset

def sieve():
    is_prime = [True] * N
    for i in range(2, N):
        if is_prime[i]:
            for j in range(i * i, N, i):
                is_prime[j] = False
    return sum(is_prime)

def bubble_sort(items):
    for end in range(len(items) - 1, 0, -1):
        for i in range(end):
            if items[i] > items[i + 1]:
                items[i], items[i + 1] = items[i + 1], items[i]
    return items

def count_words():
    counts = {}
    for word in words:
        counts[word] = counts.get(word, 0) + 1
    return counts

def push_and_pop():
    stack = []
    for number in numbers:
        stack.append(number)
        if number % 3 == 0:
            stack.pop()
    return stack

def concatenate():
    text = ""
    for word in words:
        text += word
    return text

def squares(count):
    for i in range(count):
        yield i * i

def count_by_closure():
    total = 0
    def add(amount):
        nonlocal total
        total += amount
    for number in numbers:
        add(number)
    return total

def catch_errors():
    caught = 0
    for number in numbers:
        try:
            if number % 4 == 0:
                raise ValueError("a multiple of four")
        except ValueError:
            caught += 1
    return caught

class Point:
    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    @property
    def first(self):
        return self.x

    def dot(self, other):
        return self.x * other.x + self.y * other.y

points = [Point(real, 1.0) for real in reals]

# timed
# loops
integer_loop()
float_loop()
collatz(77031)
sieve()
bubble_sort(numbers[:50])
[[sum(a * b for a, b in zip(row, column)) for column in zip(*grid)] for row in grid]
catch_errors()
# calls
fibonacci(15)
[scaled(number, offset=1) for number in numbers]
count_by_closure()
[len(word) for word in words]
[max(number, 5) for number in numbers]
sum(squares(N))
list(map(lambda number: number + 1, numbers))
functools.reduce(lambda a, b: a ^ b, numbers)
# objects
[point.dot(point) for point in points]
sum(points, Point(0, 0)).x
[point.first for point in points]
[isinstance(point, Point) for point in points]
# containers
[number * 2 for number in numbers if number % 2]
[i + number for i, number in enumerate(numbers)]
[a + b for a, b in zip(numbers, reals)]
[numbers[3:8] for number in numbers]
push_and_pop()
count_words()
{number: number for number in numbers}
[table[word] for word in words]
set(numbers) & set(range(500))
sorted(numbers)
sorted(words)
sorted(zip(numbers, words))
sorted(reals, key=lambda real: -real)
sum(reals) + max(numbers) + min(numbers)
numbers[::-1] + numbers[5:]
-1 in numbers
collections.Counter(words)
list(itertools.product(range(30), repeat=2))
# text
concatenate()
sentence.split()
[word.strip() for word in words]
[word for word in words if word == "w3"]
",".join(words)
sentence.upper().replace("W1", "x")
[f"{i}: {real:.2f}" for i, real in enumerate(reals)]
[str(real) for real in reals]
[int(word[1:]) for word in words]
sum(letter.isdigit() for letter in sentence)
# integers
math.factorial(300) % 1000003
str(7 ** 900)
