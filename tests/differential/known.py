"""The documented differences. Each rule has a line of the same name in docs/supported.md."""

import ast
import contextlib
import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from comparison import Difference, agree, is_close, numbers, skeleton
from conditioning import (
    SOLVERS,
    distance,
    is_ill_conditioned,
    is_nearer_the_truth,
    is_within_condition_number,
)
from evidence import Evidence
from grammar import read_symbols

TEXTUAL_RULES = Path(__file__).parent / "known.txt"
PRODUCTS = (
    r"@|\b(matmul|b?mm|mv|addm[mv]_?|baddbmm_?|v?dot|inner|tensordot|einsum|matrix_power|linear|"
    r"cross|model|chain_matmul|multi_dot|conv.d|Conv.d|vecdot|addbmm_?|cov|"
    r"conv_transpose.d|ConvTranspose.d|interpolate|Upsample)\("
)
ORDERINGS = (
    r"\b((a|f|nan)?(min|max)+|(nan)?median|\w+ntile|mode|unique|m..imum|cl(amp|ip)\w*)\(|"
    r"\.sort\b|[Mm]ax_?[Pp]ool"
)
COMPOSITES = (
    r"\b(F|nn)\.|\b(model|\w*softmax|logsumexp|\w*norm|c?dist|(std|var)\w*|add(mm|mv|c...)_?|"
    r"baddbmm_?|cross|lerp_?|l..space|arange|(nan)?(sum|mean)|prod|cumprod_?)\("
)
WRITTEN_IN_PYTHON = (
    r"\b(F|nn|np)\.|\b(norm|split|unique\w*|unflatten|tensordot|einsum|cdist|meshgrid|atleast_.d|"
    r"block_diag|cartesian_prod|broadcast_tensors)\("
)
BACKWARD = r"backward\(|autograd\.grad\("
OTHER_FORMULAS = (
    r"\b(amin|amax|aminmax|det|cdist|matrix_norm|bernoulli|cosine_similarity|binary_cross_entropy\w*)\(|"
    r"BCE|Cosine"
)
NORMALISATIONS = r"(layer|batch)_norm|(Layer|Batch)Norm"
CANCELLING = r"(?i)softm(ax|in)|cross_?entropy|gelu|silu|mish"
PASSED_GRADIENT = r"(?:backward\((?:gradient=)?|grad\(v\d+, \[.*\], )(v\d+)"
SENSITIVE_TO_NAN = (
    r"\b(unique\w*|mode|\w+_mean|cdist|histc|bucketize|searchsorted|gelu|GELU|prod|model(\.forward)?)\(|"
    r"\.view\(torch|signbit|copysign"  # These show the sign of a NaN.
)
AUTOGRAD_REFUSALS = r"leaf Variable that|[Aa] view was created|is a view|functions with out="
MIDWAY = r"ZeroDivisionError|ones in mask|out of (bounds|range)|inference tensor|negative integer powers"
CHECKS_OF_ELEMENTS = (
    r"not implemented for|scalar type|tensor dtype|be (converted|cast) to|out of (DATA )?(bounds|range)"
)
UNORDERED_IN_NUMPY = (
    r"\b(delete|insert|median|percentile|quantile|dot|inner|kron|matmul|einsum|linalg\.\w+|"
    r"gradient|vander|apply_along_axis)\(|@|\w\["
)
ELEMENTWISE = {
    re.sub(r"^@(\w+):.*", r"\1", template)
    for family in ("elementwise", "operator")
    for template in read_symbols()[family].templates
} - {"max", "min"}


class Reach(Enum):
    FIELD = auto()  # The comparison goes on.
    LATER_STEPS = auto()  # The rest of this step is still compared.
    REST_OF_STEP = auto()


@dataclass(frozen=True)
class Rule:
    name: str
    applies: Callable[[Evidence], bool]
    reach: Reach


RULES: list[Rule] = []


def rule(reach: Reach) -> Callable[[Callable[[Evidence], bool]], None]:
    return lambda applies: RULES.append(Rule(applies.__name__.replace("_", "-"), applies, reach))


def rule_for(evidence: Evidence) -> Rule | None:
    if evidence.key == "crash":
        return None
    for candidate in RULES:
        with contextlib.suppress(
            RuntimeError, IndexError, ValueError
        ):  # A rule that cannot tell excuses nothing.
            if candidate.applies(evidence):
                return candidate
    return None


def names_other_fault(difference: Difference, refusals: set[tuple[str, str]]) -> bool:
    """Both refuse the call, and ours is another of the errors that PyTorch has for that operation."""
    ours = skeleton(difference.actual)
    is_other = difference.key == "error" and skeleton(difference.expected) not in (ours, "no error")
    return is_other and (difference.step.label, ours) in refusals


# Layout


@rule(Reach.FIELD)
def unused_strides(e: Evidence) -> bool:
    if e.key != "strides":
        return False
    (shape, wanted, offset), (_, found, given_offset) = (
        ast.literal_eval(text.replace("] ", "], ")) for text in (e.expected, e.actual)
    )
    pairs = zip(shape, wanted, found, strict=False)
    return math.prod(shape) == 0 or (
        offset == given_offset and all(a == b for size, a, b in pairs if size > 1)
    )


@rule(Reach.LATER_STEPS)
def inherited_strides(e: Evidence) -> bool:
    """A result's order of dimensions follows an operand's unused strides."""
    return e.key == "strides" and "unused-strides" in e.met and any(1 in t.shape for t in e.operands)


def subject_after_step(e: Evidence) -> Any:
    """The tensor that the field describes, as the step leaves it in PyTorch."""
    program = e.difference.program
    e.reference.replay(program.seed, program.steps[: e.difference.at + 1])
    return eval(
        re.sub(r"/(.*?)(\.grad|$)", r'.get_parameter("\1")\2', e.difference.subject), e.reference.names
    )


@rule(Reach.LATER_STEPS)
def shared_gradients(e: Evidence) -> bool:
    """PyTorch has given two leaves a `grad` in one piece of memory, or has zeros in no memory at all."""
    if e.key not in ("shares", "strides") or not e.program_has(BACKWARD):
        return False
    if e.key == "shares" and ("shared-gradients" in e.met or subject_after_step(e)._is_zerotensor()):
        return True
    if not (e.is_backward and e.difference.subject.endswith(".grad")):
        return False
    grad, names = subject_after_step(e), e.reference.names
    others = (names[name].grad for name in names["variables"]() if isinstance(names[name], torch.Tensor))
    return any(other is not grad and storage_of(other) == storage_of(grad) for other in others)


def is_beyond_first_gradients(e: Evidence) -> bool:
    """An earlier step has put a gradient in the graph."""
    return any("create_graph=True" in step.source for step in e.difference.program.steps[: e.difference.at])


@rule(Reach.LATER_STEPS)
def gradient_memory(e: Evidence) -> bool:
    is_returned = e.key in ("strides", "shares", "same_as") and e.step_has(r"autograd\.grad\(")
    return is_returned and (is_beyond_first_gradients(e) or e.program_has(OTHER_FORMULAS))


@rule(Reach.REST_OF_STEP)
def array_strides(e: Evidence) -> bool:
    if e.key != "strides":
        return False
    if e.difference.step.fields[e.difference.position - 1].startswith("array:"):
        has_repeats = any(isinstance(t, np.ndarray) and 0 in t.strides for t in e.operands)
        return e.step_has(UNORDERED_IN_NUMPY) or (has_repeats and e.step_has(r"np\.nan\w+\("))
    differs_in_offset = e.expected.rpartition(" ")[0] == e.actual.rpartition(" ")[0]
    return differs_in_offset and any(isinstance(t, np.ndarray) and t.base is not None for t in e.operands)


@rule(Reach.REST_OF_STEP)
def no_uint64(e: Evidence) -> bool:
    return e.key == "array" and e.expected.replace("uint64", "int64") == e.actual


# Autograd


@rule(Reach.FIELD)
def gradient_grad_fn(e: Evidence) -> bool:
    is_named = e.key == "grad_fn" and "NoneType" not in (e.expected, e.actual)
    is_printed = e.key == "printed" and re.sub(r"grad_fn=<\w+>|\\n| ", "", e.expected) == re.sub(
        r"grad_fn=<\w+>|\\n| ", "", e.actual
    )
    is_printed = is_printed or (
        e.key == "object" and (e.step_has(r"\.grad_fn\.") or "Backward" in e.expected)
    )
    return (is_named or is_printed) and has_other_formula(e) and (is_printed or is_gradient(e))


def has_other_formula(e: Evidence) -> bool:
    """A second derivative, a cast at another stage, or the gradient of one of a few operations."""
    is_cast = "ToCopyBackward0" in e.expected + e.actual
    text = "\n".join(step.source for step in e.difference.program.steps[: e.difference.at + 1])
    return text.count("create_graph=True") > (0 if is_cast or e.program_has(OTHER_FORMULAS) else 1)


def is_gradient(e: Evidence) -> bool:
    """The variable came from autograd.grad or from `.grad`, perhaps by way of others."""
    names = set(re.findall(r"^\w+", e.difference.subject))
    for step in reversed(e.difference.program.steps[: e.difference.at + 1]):
        if step.source.partition(" = ")[0] in names:
            if re.search(r"\.grad\b", step.source):
                return True
            if step.label == "item" or re.search(
                r"_\(|\.(to|type|contiguous|float|double|cpu)\(", step.source
            ):
                names |= set(re.findall(r"\bv\d+", step.source))
    return e.is_of_gradient or "gradient-grad-fn" in e.met


@rule(Reach.REST_OF_STEP)
def tracked_integers(e: Evidence) -> bool:
    head = e.difference.step.fields[max(e.difference.position - 4, 0)]
    return e.key == "requires_grad" and e.expected == "True" and "float" not in head


# Values


@rule(Reach.FIELD)
def sign_of_zero(e: Evidence) -> bool:
    is_gelu = e.key == "float32" and e.step_has(r"gelu\(|GELU\(")  # PyTorch's own varies with the processor.
    if not e.is_of_reals or not (
        e.is_backward
        or is_gelu
        or any(isinstance(t, torch.Tensor) and t._is_zerotensor() for t in e.operands)
        or e.step_has(
            rf"{PRODUCTS}|{SOLVERS}|{ORDERINGS}|cumsum|lerp|[eE]ntropy|_norm|nll_loss|NLL|scatter_reduce|logaddexp2|alpha=0|"
            r"attention\(|lstsq\(|m..imum\.(at|accumulate)\("
        )
    ):
        return False
    wanted, found = numbers(e.expected), numbers(e.actual)
    return len(wanted) == len(found) and all(
        a == b or is_close(a, b, e.key) for a, b in zip(wanted, found, strict=True)
    )


@rule(Reach.REST_OF_STEP)
def ties(e: Evidence) -> bool:
    """PyTorch's comparisons do not order NaNs, and its multinomial picks among weights of zero."""
    if e.key != "int64" or not e.tensors:
        return False
    if e.step_has(r"multinomial\("):
        return bool((e.tensors[0] == 0).any())
    return e.step_has(r"\b((nan)?median|mode)\(") and bool(e.tensors[0].isnan().any())


def storage_of(operand: Any) -> int:
    return int(operand.untyped_storage()._cdata) if isinstance(operand, torch.Tensor) else id(operand)


def overlaps_itself(operand: Any) -> bool:
    if not isinstance(operand, torch.Tensor) or operand.numel() == 0:
        return False
    places = torch.arange(operand.untyped_storage().nbytes()).as_strided(operand.shape, operand.stride())
    return bool(len(places.unique()) < operand.numel())


@rule(Reach.REST_OF_STEP)
def overlapping_write(e: Evidence) -> bool:
    into = re.search(r"out=(v\d+)\)$", e.source)
    if (
        e.is_backward
        or not e.operands
        or not (into or e.step_has(r"_\(|\] .?= |(^ *|\n +)v\d+(\.data)? \S+= "))
    ):
        return False
    destination, *others = reversed(e.operands) if into else e.operands
    if e.key != "error" and (e.difference.step.label in ELEMENTWISE or e.step_has(r"\[v\d+ [<>=!]")):
        others = [other for other in others if other is not destination]
    return overlaps_itself(destination) or storage_of(destination) in map(storage_of, others)


@rule(Reach.REST_OF_STEP)
def failed_write(e: Evidence) -> bool:
    is_midway = e.is_backward or e.step_has("out=") or bool(re.search(MIDWAY, e.difference.step.fields[0]))
    has_followed = e.step_has(r"batch_norm\(") and "expected scalar type" in e.difference.step.fields[0]
    return e.both_raise and e.difference.position > 0 and (is_midway or has_followed)


@rule(Reach.REST_OF_STEP)
def singular_matrices(e: Evidence) -> bool:
    if not e.involves(SOLVERS) or not (
        e.is_of_reals or e.key == "error" and "singular" in (e.expected + e.actual).lower()
    ):
        return False
    squares = [
        t for t in e.tensors if t.ndim > 1 and t.shape[-1] == t.shape[-2] and t.numel() and t.isfinite().all()
    ]
    return any(not (torch.linalg.cond(t) < 1e5).all() for t in squares)


def overflows(e: Evidence) -> bool:
    """A square or a product on the way leaves the dtype's range on one side."""
    if e.key == "float32" and e.step_has(r"\b(fmod|remainder)_?\(|%") and "nan" in e.expected:
        return any((t.isfinite() & (t.abs() > 1e30)).any() for t in e.tensors)  # Its vector code divides.
    if e.step_has(r"\b(sinh|cosh)_?\(") and "inf" in e.expected:  # Its vector code overflows where exp does.
        edge = math.log(torch.finfo(torch.float64 if e.key == "float64" else torch.float32).max)
        return any(((t.abs() - edge).abs() < 1).any() for t in e.tensors)
    if e.key == "float16" and e.step_has(r"\b(add|r?sub|subtract)_?\(.*alpha="):
        return "inf" in e.expected  # PyTorch rounds the product where a row is too short for its vector code.
    if not e.involves(
        rf"{PRODUCTS}|\b(\w*norm|normalize|c?dist|[cC]osine_?[sS]imilarity|std\w*|var\w*|det|(cum)?prod_?)\("
        r"|mse_loss|MSELoss"
    ):
        return False
    is_near = (e.key == "float16" or e.step_has("prod")) and bool(re.search("inf|nan", e.expected + e.actual))
    factors = e.tensors + (e.parameters if e.involves(r"model(\.forward)?\(") else [])
    return is_near or any((t.abs() > 1e18).any() or ((t != 0) & (t.abs() < 1e-18)).any() for t in factors)


@rule(Reach.REST_OF_STEP)
def non_finite_inputs(e: Evidence) -> bool:
    if e.we_say("linalg.svd: .*non-finite") and not any(t.isnan().any() for t in e.tensors):
        return any(t.isinf().any() for t in e.tensors)  # LAPACK is given these, and may do anything.
    is_half_power = e.key.endswith("float16") and e.involves(r"\*\*|pow")
    # NumPy leaves a product with one number to BLAS, which skips it if that is zero.
    is_skipped = e.step_has(r"\b(dot|inner)\(") and any(
        isinstance(t, np.ndarray) and t.size == 1 and not t.any() for t in e.operands
    )
    is_affected = is_half_power or is_skipped or e.involves(rf"{SOLVERS}|{SENSITIVE_TO_NAN}")
    if is_affected and e.key != "grad_fn" and any(not t.isfinite().all() for t in e.tensors):
        return True
    return e.is_of_reals and (overflows(e) or e.involves(rf"({PRODUCTS}).*(math\.(inf|nan)|alpha=0)"))


@rule(Reach.FIELD)
def ill_conditioned(e: Evidence) -> bool:
    return is_ill_conditioned(e) or is_within_condition_number(e)


@rule(Reach.FIELD)
def finer_rounding(e: Evidence) -> bool:
    return is_nearer_the_truth(e)


@rule(Reach.FIELD)
def half_rounding(e: Evidence) -> bool:
    """Within a few units in the last place of the largest number in sight."""
    precisions = {str(operand.dtype).removeprefix("torch.") for operand in e.operands} | {e.key}
    if (
        not e.is_of_reals
        or not precisions & {"float16", "bfloat16"}
        or not (e.is_backward or e.step_has(COMPOSITES))
    ):
        return False
    wanted, found = numbers(e.expected), numbers(e.actual)
    scale = max([1.0, *(abs(value) for value in wanted if math.isfinite(value))])
    slack = 4 * scale * torch.finfo(torch.bfloat16 if "bfloat16" in precisions else torch.float16).eps
    return len(wanted) == len(found) and all(
        distance(a, b) <= slack for a, b in zip(wanted, found, strict=True)
    )


@rule(Reach.FIELD)
def cancellation(e: Evidence) -> bool:
    """Terms that cancel, whatever the inputs, leave their rounding: that of the operands' size or more."""
    is_normalised = e.program_has(NORMALISATIONS) and e.involves(r"_norm\(|model")
    is_mixed = e.key == "float64" and e.is_backward and e.program_has(COMPOSITES)
    is_single = e.key == "float32" or (is_mixed and any(t.dtype == torch.float32 for t in e.operands))
    if not is_single or not (e.is_backward or is_normalised):
        return False
    scale = max([1.0, *(float(t.nan_to_num(0, 0, 0).abs().max()) for t in e.tensors if t.numel())])
    slack = (1000 if is_normalised else 32) * min(scale, 100) * torch.finfo(torch.float32).eps
    if e.is_backward and e.program_has(r"det\("):  # Rounding in an inverse spreads from its largest element.
        slack *= max([1.0, *(abs(value) for value in numbers(e.expected) if math.isfinite(value))])
    pairs = zip(numbers(e.expected), numbers(e.actual), strict=True)
    remainder = 4 * scale * torch.finfo(torch.float32).eps  # All that is left where huge terms cancel.
    if e.difference.subject.endswith("running_mean"):
        slack = max(slack, remainder)
    return all(
        is_close(a, b, e.key) or distance(a, b) <= slack or 1e15 < distance(a, b) <= remainder
        for a, b in pairs
    )


@rule(Reach.FIELD)
def magnified_rounding(e: Evidence) -> bool:
    """A derivative is linear in the gradients passed in, and so is what its cancelling terms leave."""
    if not (e.is_backward and e.is_of_reals and e.program_has(CANCELLING)):
        return False
    text = "\n".join(step.source for step in e.difference.program.steps[: e.difference.at + 1])
    passed = [e.variables[name] for name in re.findall(PASSED_GRADIENT, text) if name in e.variables]
    scale = math.prod(max([1.0, *t.detach().nan_to_num(0, 0, 0).abs().flatten().tolist()]) for t in passed)
    if e.key.endswith("16") and is_beyond_first_gradients(e):  # The first gradient is passed on too.
        scale *= max([1.0, *(float(t.nan_to_num(0, 0, 0).abs().max()) for t in e.tensors if t.numel())])
    slack = (4 if e.key.endswith("16") else 32) * scale * torch.finfo(getattr(torch, e.key)).eps
    pairs = zip(numbers(e.expected), numbers(e.actual), strict=True)
    return all(is_close(a, b, e.key) or distance(a, b) <= slack for a, b in pairs)


# Errors


@rule(Reach.FIELD)
def argument_types(e: Evidence) -> bool:
    return (
        e.both_raise
        and e.step_has(WRITTEN_IN_PYTHON)
        and e.we_say("^TypeError")
        and e.pytorch_says("^(Type|Attribute|Value)Error")
    )


@rule(Reach.REST_OF_STEP)
def out_dtype(e: Evidence) -> bool:
    if e.key == "float64" and e.step_has(r"\bout=torch\.\w+\(.*float64"):
        is_widened = not any(t.dtype == torch.float64 for t in e.operands)
        return is_widened and agree("float32", e.expected, e.actual)
    return (
        e.both_raise and e.step_has(r"\bout=") and e.pytorch_says(r"(?i)type|tensor out|non-boolean|nansum")
    )


@rule(Reach.REST_OF_STEP)
def other_fault_first(e: Evidence) -> bool:
    """Autograd objects first in PyTorch, which without autograd says what we say. See names_other_fault."""
    if not (e.both_raise and e.pytorch_says(AUTOGRAD_REFUSALS) and e.variables):
        return False
    with torch.inference_mode():
        return e.reference.run(e.difference.step).fields[0] == e.difference.all_actual[0]


@rule(Reach.FIELD)
def internal_details(e: Evidence) -> bool:
    """Ours is PyTorch's message without its C++ stack, or with the call's keywords in another order."""
    if e.key != "error" or not e.both_raise:
        return False
    words = [
        sorted(re.findall(r"\w+", text.partition("\\nException raised from")[0]))
        for text in (e.expected, e.actual)
    ]
    return words[0] == words[1] and e.pytorch_says("Exception raised from|invalid combination")


@rule(Reach.REST_OF_STEP)
def empty_operands(e: Evidence) -> bool:
    is_skipped = e.pytorch_says(CHECKS_OF_ELEMENTS) or e.we_say(CHECKS_OF_ELEMENTS)
    return e.key == "error" and (e.both_raise or is_skipped) and any(t.numel() == 0 for t in e.tensors)


# Particular operations


def is_left_of_equals(e: Evidence) -> bool:
    """Where elements are equal, the rounding of their mean is divided by the root of eps alone."""
    lanes = (t.movedim(dim, -1) for t in e.tensors if t.ndim and t.numel() for dim in (0, -1))
    levels = [x for t in lanes if t.shape[-1] > 1 for x in t[(t == t[..., :1]).all(-1)].flatten().tolist()]
    slack = 32 * max(map(abs, levels), default=0) * torch.finfo(torch.float32).eps / math.sqrt(1e-5)
    pairs = zip(numbers(e.expected), numbers(e.actual), strict=True)
    return all(is_close(a, b, e.key) or distance(a, b) <= slack for a, b in pairs)


@rule(Reach.REST_OF_STEP)
def normalisation_edges(e: Evidence) -> bool:
    if not (e.is_of_reals and e.program_has(NORMALISATIONS) and e.involves(r"_norm\(|model")):
        return False
    is_huge = any(not (t.abs() < 1e18).all() for t in e.tensors)
    has_repeats = e.step_has("batch_norm") and any(map(overlaps_itself, e.operands[1:3]))
    return is_huge or has_repeats or is_left_of_equals(e) or e.program_has(r"LayerNorm\(1\)|, \[1\]")


@rule(Reach.REST_OF_STEP)
def derivative_edges(e: Evidence) -> bool:
    if not (e.is_backward and e.is_of_reals):
        return False
    # In these three, PyTorch's vector and scalar code disagree.
    has_long_nan = any(t.numel() >= 8 and t.isnan().any() for t in e.tensors)
    if has_long_nan and e.program_has(r"(?i)\b([cs]?elu|hardtanh|relu6)\("):
        return True
    if e.program_has(r"logit_?\(") and any(((t == 0) & t.signbit()).any() for t in e.tensors):
        return agree(e.key, e.expected.replace("-inf", "inf"), e.actual.replace("-inf", "inf"))
    if e.key == "float32" and e.program_has(r"(\*\*=? |pow_?\(.*)(1e-8|1e10)"):
        return bool(re.search("nan|inf", e.expected + e.actual))
    if e.program_has(r"(?s)(binary_cross_entropy\(|BCELoss)(.*create_graph=True){2}"):
        return any(((t == 0) | (t == 1)).any() for t in e.tensors)
    if is_beyond_first_gradients(e) and e.program_has(r"sinc_?\(|tan2\((v\d+), (other=)?\1\)"):
        return any(((t != 0) & (t.abs() < 1e-2)).any() for t in e.tensors)
    is_second = is_beyond_first_gradients(e) and e.program_has(r"cumprod|tanh'|det\(")
    return is_second and bool(re.search("nan|inf", e.expected + e.actual))


@rule(Reach.REST_OF_STEP)
def strided_batch_norm(e: Evidence) -> bool:
    """PyTorch's gradient reads the weight and the running statistics as if they were contiguous."""
    calls = re.findall(r"batch_norm\(v\d+(.*)", e.difference.program.text())
    companions = (e.variables.get(name) for call in calls for name in re.findall(r"\bv\d+", call))
    return (
        e.is_backward and e.is_of_reals and any(t is not None and not t.is_contiguous() for t in companions)
    )


@rule(Reach.REST_OF_STEP)
def strided_instance_norm(e: Evidence) -> bool:
    """PyTorch misreads a gradient whose channels lie side by side: given a contiguous one, it agrees."""
    if not (e.is_of_reals and e.step_has(r"backward\(v") and e.program_has("instance_norm|InstanceNorm")):
        return False
    step, program = e.difference.step, e.difference.program
    packed = replace(step, source=step.source.removesuffix(")") + ".contiguous())")
    fields = e.reference.replay(program.seed, [*program.steps[: e.difference.at], packed]).steps[-1].fields
    return agree(e.key, fields[e.difference.position].partition(":")[2], e.actual)


@rule(Reach.REST_OF_STEP)
def median_of_repeats(e: Evidence) -> bool:
    """PyTorch reads past the end of an expanded tensor."""
    return e.is_of_values and e.step_has(r"median\(") and overlaps_itself(e.operands[0])


@rule(Reach.REST_OF_STEP)
def string_sets(e: Evidence) -> bool:
    is_shuffled = sorted(e.expected) == sorted(e.actual)
    return e.key in ("object", "printed") and is_shuffled and bool(re.search(r"\{\\?'[^']*', ", e.expected))


def fits_row(rows: list[list[str]], e: Evidence) -> bool:
    failures = (e.difference.step.failed, e.difference.all_actual[0].startswith("error:"))

    def fits(pattern: str, text: str, has_failed: bool) -> bool:
        return not has_failed if pattern == "ok" else bool(re.search(pattern, text))

    return any(
        re.fullmatch(key, e.key)
        and (e.program_has(step[3:]) if step.startswith("...") else e.involves(step))
        and all(map(fits, sides, (e.expected, e.actual), failures))
        for key, step, *sides in rows
    )


def read_textual_rules() -> None:
    for name, lines in re.findall(
        r"^([\w-]+):\n((?:  .*\n)+)", TEXTUAL_RULES.read_text("utf-8"), re.MULTILINE
    ):
        rows = [line.strip().split(" :: ") for line in lines.splitlines()]
        RULES.append(Rule(name, partial(fits_row, rows), Reach.REST_OF_STEP))


read_textual_rules()
