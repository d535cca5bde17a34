"""The placeholders of a template that depend on its subject: the first tensor or array that it names."""

import math
from random import Random

from operands import Shape


class Context:
    """What one template has drawn so far. Each public method without arguments is a `$placeholder`."""

    def __init__(self, chance: Random, odd_sizes: float, name: str = "") -> None:
        self.chance = chance
        self.odd_sizes = odd_sizes  # How often a size is zero or long.
        self.name = name
        self.subject_shape: Shape = ()
        self.subject_dtype = ""
        self.sizes: dict[str, int] = {}  # The letters of shape patterns.
        self.rest: Shape | None = None  # What `*` stands for.
        self.last_dim = 0

    def new_size(self) -> int:
        if self.chance.random() < self.odd_sizes:
            return self.chance.choice((0, 0, 0, 9, 17, 35))
        return self.chance.choice((1, 2, 2, 3, 3, 3, 4, 5))

    def new_shape(self, ranks: tuple[int, ...] = (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4)) -> Shape:
        shape = tuple(self.new_size() for _ in range(self.chance.choice(ranks)))
        return shape if math.prod(shape) <= 200 else shape[:1]

    def size_of(self, letter: str) -> int:
        if letter.isdigit():
            return int(letter)
        if letter == "size":
            return self.subject_shape[self.last_dim] if self.last_dim < len(self.subject_shape) else 1
        if letter == "numel":
            return math.prod(self.subject_shape)
        return self.sizes.setdefault(letter, self.new_size())

    def broadcastable(self, shape: Shape) -> Shape:
        if self.chance.random() < 0.55:
            return shape
        tail = shape[self.chance.randint(0, len(shape)) :]
        return tuple(1 if self.chance.random() < 0.3 else size for size in tail)

    def signed(self, dim: int) -> int:
        return dim - max(len(self.subject_shape), 1) if self.chance.random() < 0.3 else dim

    def sequence(self, items: list[int]) -> str:
        return str(items if self.chance.random() < 0.4 else tuple(items))

    def self(self) -> str:
        return self.name

    def dim(self) -> str:
        rank = max(len(self.subject_shape), 1)
        if self.chance.random() < 0.02:
            return str(self.chance.choice((rank, -rank - 1)))
        self.last_dim = self.chance.randrange(rank)
        return str(self.signed(self.last_dim))

    def newdim(self) -> str:
        rank = len(self.subject_shape)
        return str(self.chance.randint(-rank - 1, rank + (self.chance.random() < 0.05)))

    def dimtuple(self) -> str:
        rank = max(len(self.subject_shape), 1)
        dims = self.chance.sample(range(rank), self.chance.randint(self.chance.random() > 0.04, rank))
        return str(tuple(map(self.signed, dims + dims[: self.chance.random() < 0.02])))

    def dimpair(self) -> str:
        return str(tuple(map(self.signed, self.chance.sample(range(max(len(self.subject_shape), 2)), 2))))

    def order(self) -> str:
        rank = len(self.subject_shape) + (self.chance.random() < 0.03)
        return self.sequence([self.signed(dim) for dim in self.chance.sample(range(rank), rank)])

    def position(self) -> str:
        """An index along the last `$dim`."""
        size = self.size_of("size")
        return str(self.chance.randrange(-size, size) if size and self.chance.random() < 0.97 else size)

    def count(self) -> str:
        return str(self.chance.randint(0, self.size_of("size") + (self.chance.random() < 0.05)))

    def parts(self) -> str:
        """Sizes that add up to that of the last `$dim`."""
        size = self.size_of("size") + (self.chance.random() < 0.05)
        cuts = sorted(self.chance.randint(0, size) for _ in range(self.chance.randint(0, 2)))
        return self.sequence([end - start for start, end in zip([0, *cuts], [*cuts, size], strict=True)])

    def shape(self) -> str:
        return self.sequence(list(self.new_shape()))

    def factors(self, product: int) -> str:
        sizes = []
        for _ in range(self.chance.randint(0, 3)):
            sizes.append(self.chance.choice([size for size in range(1, 7) if product % size == 0]))
            product //= sizes[-1]
        sizes.append(product + (self.chance.random() < 0.04))
        self.chance.shuffle(sizes)
        if self.chance.random() < 0.35:
            sizes[self.chance.randrange(len(sizes))] = -1
        return self.sequence(sizes)

    def reshaped(self) -> str:
        return self.factors(self.size_of("numel"))

    def unflattened(self) -> str:
        return self.factors(self.size_of("size"))

    def expanded(self) -> str:
        kept = [
            self.new_size()
            if size == 1 or self.chance.random() < 0.02
            else self.chance.choice((size, size, -1))
            for size in self.subject_shape
        ]
        return self.sequence([*self.new_shape((0, 0, 1)), *kept])

    def repeats(self) -> str:
        rank = len(self.subject_shape) + self.chance.choice((0, 0, 0, 0, 1, 1, -1))
        return self.sequence([self.chance.choice((0, 1, 1, 1, 1, 2, 2, 2, 3)) for _ in range(rank)])

    def slice(self) -> str:
        size = self.size_of("size")
        start, stop = (self.chance.choice(("", "", self.chance.randint(-size - 1, size + 1))) for _ in "ab")
        return (
            f"{start}:{stop}"
            + self.chance.choices(("", ":1", ":2", ":3", ":-1", ":0"), (70, 4, 16, 5, 4, 1))[0]
        )

    def positions(self) -> str:
        return f"[{', '.join(self.position() for _ in range(self.size_of('k')))}]"

    def truths(self) -> str:
        return str([self.chance.random() < 0.5 for _ in range(self.size_of("size"))])
