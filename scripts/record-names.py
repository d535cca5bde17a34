"""Records which names real Python, PyTorch and NumPy have.

With these lists the interpreter tells a name that it lacks (unsupported) from one that does not
exist (AttributeError). Run it with a Python 3.12 that has both libraries:

    python scripts/record-names.py
"""

import importlib
import inspect
import pkgutil
import sys
import types
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

STANDARD_MODULES = """math random time collections itertools functools operator copy typing
    string sys os os.path warnings statistics contextlib timeit numbers dataclasses abc pprint heapq bisect
    pathlib"""

PACKAGES = """IPython PIL accelerate albumentations altair bokeh bs4 catboost cupy cv2 d2l datasets diffusers
    dotenv einops fastai flax gensim google gradio graphviz gym gymnasium h5py helper_functions
    huggingface_hub imageio ipywidgets jax jaxtyping joblib kaggle keras konlpy librosa lightgbm lightning
    lovely_tensors matplotlib mlxtend mpl_toolkits mpmath mxnet networkx nltk numba numpy onnx onnxruntime
    openai optuna paddle pandas pip plotly polars psutil pydantic pylab pytest pytorch_lightning requests
    rich scipy seaborn setuptools six skimage sklearn spacy statsmodels sympy tabulate tensorboard
    tensorboardX tensorflow tiktoken timm tokenizers torch torch_geometric torch_xla torchaudio torchdata
    torchinfo torchmetrics torchsummary torchtext torchvision torchviz tqdm transformers triton
    typing_extensions visdom wandb watermark xgboost yaml"""

LIBRARY_MODULES = """torch torch._C torch.accelerator torch.amp torch.autograd torch.autograd.function
    torch.autograd.grad_mode torch.autograd.graph torch.backends torch.backends.cuda torch.backends.cudnn
    torch.backends.mps torch.cpu torch.cuda torch.func torch.linalg torch.mps torch.nn torch.nn.functional
    torch.nn.init torch.nn.modules torch.nn.parameter torch.nn.utils torch.optim torch.optim.lr_scheduler
    torch.random torch.return_types torch.special torch.testing torch.utils torch.utils.data torch.version
    torch.autograd.functional torch.nn.utils.rnn torch.utils.data.dataloader torch.utils.data.dataset
    torch.utils.data.sampler torch.distributions torch.distributions.bernoulli torch.distributions.categorical
    torch.distributions.multinomial torch.distributions.normal torch.distributions.uniform
    torch.sparse torch.xpu numpy numpy.linalg numpy.random numpy.testing"""

# What programs use of the names that start with one underscore.
WANTED_PRIVATE = """_C _base _version _grad _grad_fn _backward_hooks _is_view _nnz _modules _parameters
    _buffers _forward_hooks _forward_pre_hooks _get_name _apply _dynamo _asdict _replace _fields _make"""


def line(heading: str, names: Iterable[str]) -> str:
    return " ".join([f"{heading}:", *sorted(set(names))]) + "\n"


def is_wanted(name: str) -> bool:
    is_special = name.startswith("__") and name.endswith("__")
    is_private = name.startswith("_") and not name.startswith(("_saved_", "_foreach_"))
    return name.isidentifier() and (is_special or not is_private or name in WANTED_PRIVATE.split())


def module_line(name: str) -> str:
    module = importlib.import_module(name)
    submodules = [found.name for found in pkgutil.iter_modules(getattr(module, "__path__", []))]
    forwarded = dir(getattr(module, "m", None)) if name.startswith("torch.backends") else []
    return line(name, filter(is_wanted, [*dir(module), *submodules, *forwarded]))


def type_line(sample: object, inherited: object = object) -> str:
    """The names of a class, or of an object and its class, apart from those of `inherited`."""
    kind = sample if isinstance(sample, type) else type(sample)
    names = set(dir(sample)) - set(dir(inherited))
    return line(f"{kind.__module__}.{kind.__name__}", filter(is_wanted, names))


def python_lines() -> Iterator[str]:
    import builtins
    import collections
    import functools
    import pathlib
    import pprint
    import random

    yield line("standard modules", sys.stdlib_module_names)
    yield line("packages", PACKAGES.split())
    yield line("builtins", [*dir(builtins), "__file__", "__builtins__", "__annotations__"])
    yield from map(module_line, STANDARD_MODULES.split())
    yield line("builtins.object", set(dir(object)) - {"__lt__", "__le__", "__gt__", "__ge__"})
    containers: list[Any] = [list, tuple, dict, set, frozenset, range, slice, str]
    views: list[Any] = [{}.keys(), {}.values(), {}.items()]
    callables: list[Any] = [
        types.FunctionType,
        types.MethodType,
        types.BuiltinFunctionType,
        types.GeneratorType,
    ]
    descriptors: list[Any] = [type, property, staticmethod, classmethod, super, types.ModuleType]
    library: list[Any] = [
        collections.OrderedDict,
        collections.defaultdict,
        collections.Counter,
        collections.deque,
        functools.cache(len),
        pathlib.PosixPath,
        pprint.PrettyPrinter,
    ]
    for sample in [
        int,
        float,
        complex,
        BaseException,
        random.Random,
        *containers,
        *views,
        *callables,
        *descriptors,
        *library,
    ]:
        yield type_line(sample)
    for error in [AttributeError, ImportError, NameError, OSError, SyntaxError]:
        yield type_line(error, BaseException)


def layers() -> Iterator[object]:
    """An object of each layer, where small numbers make one: some names appear only in an object."""
    nn = importlib.import_module("torch.nn")
    for _, layer in inspect.getmembers(nn, inspect.isclass):
        if issubclass(layer, nn.Module) and layer is not nn.Module:
            yield first_made(layer, [(), (2,), (2, 2), (2, 2, 2)])


def first_made(kind: Any, argument_lists: list[tuple[Any, ...]]) -> object:
    for arguments in argument_lists:
        try:
            return kind(*arguments)
        except (TypeError, ValueError, AttributeError, AssertionError, RuntimeError):
            continue
    return kind


def torch_lines() -> Iterator[str]:
    torch: Any = importlib.import_module("torch")
    x = torch.ones(2, requires_grad=True)
    module, optimizer = torch.nn.Module(), torch.optim.Optimizer([x], {})
    samples = [x, x.shape, x.device, x.dtype, x.layout, x.untyped_storage(), x.storage(), torch.Generator()]
    samples += [torch.finfo(), torch.iinfo(torch.int8), x.register_hook(print), module, optimizer]
    samples += [torch.autograd.Function, torch.autograd.function.FunctionCtx, torch.autograd.graph.Node]
    samples += [torch.no_grad(), torch.enable_grad(), torch.inference_mode(), torch.set_grad_enabled(True)]
    samples += [torch.utils.data.DataLoader([0]), torch.utils.data.Dataset]
    samples += [torch.distributions.Normal(0, 1), torch.distributions.Uniform(0, 1)]
    samples += [
        getattr(torch.distributions, name)(probs=x) for name in ("Bernoulli", "Categorical", "Multinomial")
    ]
    yield from map(type_line, samples)
    yield type_line(torch.nn.Parameter(x), x)
    yield from (type_line(layer, module) for layer in layers())
    for _, kind in inspect.getmembers(torch.optim, inspect.isclass):
        if kind is not torch.optim.Optimizer:
            yield type_line(first_made(kind, [([x],)]), optimizer)


def numpy_lines() -> Iterator[str]:
    np: Any = importlib.import_module("numpy")
    scalars = [np.bool_, np.uint8, np.int8, np.int16, np.int32, np.int64, np.float16, np.float32, np.float64]
    others = [np.ndarray, np.generic, np.dtype, np.ufunc, np.random.Generator, np.random.RandomState]
    yield from map(type_line, [*others, *scalars])


def main() -> None:
    warnings.simplefilter("ignore")
    (ROOT / "interp/python_names.txt").write_text("".join(python_lines()))
    library = [*map(module_line, LIBRARY_MODULES.split()), *torch_lines(), *numpy_lines()]
    (ROOT / "bindings/library_names.txt").write_text("".join(library))


if __name__ == "__main__":
    main()
