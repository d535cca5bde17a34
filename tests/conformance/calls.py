# %% one-signature
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.zeros(2.0, 3),
    lambda: torch.zeros(2, 3.0),
    lambda: torch.zeros([2.0]),
    lambda: torch.ones(2, shape=3),
    lambda: torch.full(3, 1),
    lambda: torch.transpose(x),
    lambda: x.transpose(0, dim0=1),
    lambda: x.unsqueeze(True),
    lambda: x.reshape(x),
    lambda: torch.ones(2, dtype='float32'),
    lambda: x.dim(1),
    lambda: x.item(a=1),
    lambda: x.float(1),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% several-overloads
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: x.sum('0'),
    lambda: x.sum(dims=0),
    lambda: x.max(size=1),
    lambda: x.view(1.5),
    lambda: torch.arange(2, step=1),
    lambda: torch.randint(0, 9, 3),
    lambda: x.add([1, 2]),
    lambda: x.add(1, 2, 3, dim=0),
    lambda: x.to(torch.half, 'cpu'),
    lambda: torch.Tensor([1], dtype=torch.long),
    lambda: torch.device(1.5),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% lists-of-tensors
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.cat(x, x),
    lambda: torch.cat([x, [1]]),
    lambda: torch.stack(x),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% written-in-python
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: x.split(),
    lambda: torch.split(x, 1, axis=0),
    lambda: x.norm(2, 0, True, None, 1),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% faulty-data
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.tensor([1, [2]]),
    lambda: torch.tensor([[1], 2]),
    lambda: torch.tensor([[1.], [[2]]]),
    lambda: torch.tensor([[], [1]]),
    lambda: torch.tensor('a'),
    lambda: torch.tensor([1, 'a']),
    lambda: torch.tensor({1}),
    lambda: torch.tensor(2 ** 63),
    lambda: torch.tensor([-1], dtype=torch.uint8),
    lambda: torch.tensor([-1.], dtype=torch.uint8),
    lambda: torch.tensor([i, i]),
    lambda: torch.tensor([[1, 2], i]),
    lambda: torch.tensor([1], requires_grad=True),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% out
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.zeros(2, out=i.clone()),
    lambda: torch.add(x, 1, out=torch.empty(0)),
    lambda: torch.add(x, x, out=x.long()),
    lambda: torch.max(x, 0, out=(torch.empty(3), torch.empty(3).long()))[1],
    lambda: torch.neg(x.clone().requires_grad_(), out=x),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% devices
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.device('cuda:01'),
    lambda: torch.device('GPU'),
    lambda: torch.device('cuda:0', 1),
    lambda: x.to('mps'),
    lambda: x.to(0),
    lambda: repr(torch.device(type='cpu', index=0)),
    lambda: torch.cuda.FloatTensor([1]),
    lambda: torch.cuda.current_device(),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% as-python-values
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: len(x[0, 0]),
    lambda: bool(x),
    lambda: bool(x[:0]),
    lambda: int(x),
    lambda: [1, 2][i[0]],
    lambda: [1, 2][x[0, 0]],
    lambda: 2 in i,
    lambda: 'a' in x,
    lambda: reversed(i),
    lambda: x.shape * 2,
    lambda: x.shape + [1],
    lambda: torch.Size([1.5]),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% storages-and-limits
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: i[1:].storage(),
    lambda: i.byte().untyped_storage(),
    lambda: x.storage()[9],
    lambda: x.untyped_storage() is x[0].untyped_storage(),
    lambda: x[1].data_ptr() - x.data_ptr(),
    lambda: torch.finfo(torch.half),
    lambda: torch.iinfo(torch.int8),
    lambda: torch.iinfo(torch.float),
    lambda: torch.FloatTensor.dtype,
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% ranges
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.arange(-1, 1, 0.1),
    lambda: torch.arange(0, 1, 0),
    lambda: torch.arange(0.5, 4, 1.5, dtype=torch.long),
    lambda: torch.linspace(0.5, 5.9, 4, dtype=torch.long),
    lambda: torch.linspace(-1, 1, 7).tolist(),
    lambda: torch.zeros(2, -1),
    lambda: torch.full((2,), 300, dtype=torch.uint8),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% seeded-fills
torch.manual_seed(5)
x, i = torch.ones(2, 3), torch.tensor([1, 2])
for f in (
    lambda: torch.empty(2, 2).t().uniform_(-2, 3).tolist(),
    lambda: torch.rand(3, dtype=torch.half),
    lambda: torch.randn(18, dtype=torch.bfloat16),
    lambda: torch.empty(3).exponential_(2),
    lambda: torch.empty(9).bernoulli_(0.4),
    lambda: i.clone().random_(),
    lambda: x.clone().random_(3, 9),
    lambda: torch.multinomial(torch.rand(2, 6), 3),
    lambda: torch.multinomial(torch.rand(6), 8, True),
    lambda: torch.normal(x.clone().requires_grad_(), 2.0),
    lambda: torch.randint(300, (1,), dtype=torch.uint8),
    lambda: torch.multinomial(x, 4),
):
    try: print(f())
    except Exception as e: print(type(e).__name__, e)
# %% own-attributes
x = torch.ones(1)
x.note = 'mine'
print(x.note, hasattr(x[:], 'note'))
del x.note
print(hasattr(x, 'note'))
