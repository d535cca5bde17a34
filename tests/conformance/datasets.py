# %% batches-in-order
from torch.utils.data import DataLoader, TensorDataset
data = TensorDataset(torch.arange(10.).view(5, 2), torch.arange(5))
print(len(data), data[1], data[1:3], data[[4, 0]], data.tensors[1], type(data))
for drop_last in (False, True):
    loader = DataLoader(data, batch_size=2, drop_last=drop_last)
    print(len(loader), loader.batch_size, loader.dataset is data, list(loader))
# %% seeded-shuffle
import torch.utils.data as Data
torch.manual_seed(3)
loader = Data.DataLoader(dataset=torch.arange(7), batch_size=3, shuffle=True)
for epoch in range(2):
    print(list(loader), torch.rand(1))
print(next(iter(loader)), torch.rand(1))
print(list(Data.DataLoader(range(4), 2)), torch.rand(1))
# %% own-generator
for size in (2, 3):
    for drop_last in (False, True):
        generator = torch.Generator().manual_seed(5)
        loader = torch.utils.data.DataLoader(range(6 + drop_last), size, True, generator=generator, drop_last=drop_last)
        print(list(loader), list(loader))
# %% class-of-samples
from torch.utils.data import DataLoader, Dataset
class Squares(Dataset):
    def __init__(self, count):
        super().__init__()
        self.count = count
    def __len__(self):
        return self.count
    def __getitem__(self, i):
        return {"n": i, "half": i / 2, "name": str(i), "pair": (np.full(2, i), np.float32(i), "x", i > 0)}
print(isinstance(Squares(1), Dataset), list(DataLoader(Squares(3), batch_size=2)))
print(list(DataLoader(Squares(3), batch_size=2, collate_fn=len)))
# %% random-split
from torch.utils.data import DataLoader, Subset, TensorDataset, random_split
torch.manual_seed(0)
data = TensorDataset(torch.arange(10))
for lengths in ([7, 3], [0.35, 0.35, 0.3]):
    print([part.indices for part in random_split(data, lengths)])
first, _ = random_split(data, [4, 6], generator=torch.Generator().manual_seed(42))
print(len(first), first[0], first[[0, 1]], list(DataLoader(first, 3)), Subset("abc", [2])[0])
# %% mistakes
from torch.utils.data import DataLoader, Dataset, TensorDataset, default_collate, random_split
for attempt in (
    lambda: TensorDataset(torch.ones(2), torch.ones(3)),
    lambda: TensorDataset(np.ones(2)),
    lambda: DataLoader([1], batch_size=0),
    lambda: DataLoader([], shuffle=True),
    lambda: DataLoader([1])[0],
    lambda: iter(DataLoader([1])).next(),
    lambda: Dataset()[0],
    lambda: len(Dataset()),
    lambda: random_split([1, 2, 3], [1, 1]),
    lambda: default_collate([torch.ones(2), torch.ones(3)]),
    lambda: default_collate([[1], [1, 2]]),
    lambda: default_collate([None]),
):
    try:
        attempt()
    except Exception as error:
        print(type(error).__name__, error)
# %% padded-sequences
from torch.nn.utils.rnn import pad_sequence
rows = [torch.tensor([1, 2, 3]), torch.tensor([4])]
print(pad_sequence(rows), pad_sequence(rows, batch_first=True, padding_value=-1), pad_sequence(rows).is_contiguous())
x = torch.ones(2, 2, requires_grad=True)
padded = pad_sequence([x, x[:1] * 3], True)
padded.sum().backward()
print(padded, x.grad)
for bad in ([], [[1]], [torch.ones(2, 2), torch.ones(2, 3)]):
    try:
        pad_sequence(bad)
    except Exception as error:
        print(type(error).__name__, error)
# %% dataset-that-holds-itself
from torch.utils.data import Subset, TensorDataset
rows, part = TensorDataset(), Subset([1], [0])
rows.tensors, part.indices = (rows,), part
for dataset in (rows, part):
    try:
        dataset[0]
    except RecursionError:
        print("too deep")
