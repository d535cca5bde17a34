"""The program with each stand-in for the CUDA module; see docs/gpu.md."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CORPUS = ROOT / "tests" / "conformance"
CONFORM = runpy.run_path(str(CORPUS / "conform"))
STAND_INS = ["emulated", "guarded"]
# These pin an order of additions, writes or ties, or a last bit, that only PyTorch's CPU has.
ONLY_ON_THE_CPU = {
    "a-row-sums-alike-alone-and-among-many",
    "adding-to-sliding-windows",
    "short-sums-round-as-in-pytorch",
    "short-rows-round-as-in-pytorch",
    "ties-in-short-rows",
    "whole-results-of-cosines-and-logarithms",
}


@pytest.fixture
def using(binary):
    """The environment in which a stand-in is the real GPU."""
    folder = Path(binary).parent / "tests" / "backend"
    if not (folder / "emulated.so").exists():
        pytest.skip("the stand-ins need g++, no sanitizer, and the cuda option on auto or enabled")

    def environment(module="emulated", **settings):
        chosen = {"LD_LIBRARY_PATH": str(folder), "TENSORTUTOR_CUDA_MODULE": str(folder / f"{module}.so")}
        return chosen | {f"EMULATED_{name.upper()}": str(value) for name, value in settings.items()}

    return environment


@pytest.fixture
def printed(tensortutor, using):
    """The lines that a program prints on the emulation."""

    def run(code, **settings):
        done = tensortutor("run", "--cuda", "real", "-", stdin="import torch\n" + code, env=using(**settings))
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run


def expect_success(command, env):
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("module", STAND_INS)
def test_the_back_end_suite(binary, using, module):
    settings = {"CK_INCLUDE_TAGS": "backend", "REQUIRE_GPU": "1"}
    expect_success([Path(binary).with_name("unit-tests")], using(module) | settings)


@pytest.mark.parametrize("module", STAND_INS)
def test_the_cuda_topic(binary, using, module):
    command = [sys.executable, CORPUS / "conform", "check", binary, "--cuda", "real", "-v", "cuda"]
    expect_success(command, using(module))


@pytest.mark.parametrize("module", STAND_INS)
def test_the_course(binary, using, module):
    expect_success([binary, "check", "--cuda", "real"], using(module))


@pytest.mark.parametrize("topic", sorted(path.stem for path in CORPUS.glob("*.py")))
def test_a_topic_runs_alike_with_every_tensor_on_the_gpu(tensortutor, using, topic):
    """Since the stand-ins' memory is guarded, any host code that touched a GPU tensor would crash."""
    differences = []
    for name, source in CONFORM["load"](CORPUS / f"{topic}.py").items():
        program = "import torch; torch.set_default_device('cuda')\n" + source
        wanted = tensortutor("run", "--cuda", "sim", "-", stdin=program)
        for module in ["guarded"] if name in ONLY_ON_THE_CPU else STAND_INS:
            got = tensortutor("run", "--cuda", "real", "-", stdin=program, env=using(module))
            is_alike = CONFORM["same_text"](wanted.stdout, got.stdout, module == "emulated")
            if not is_alike or got.returncode != wanted.returncode or got.returncode not in (0, 1):
                differences.append(
                    f"{name} on {module}: {got.returncode}\n{wanted.stdout}\n{got.stdout}{got.stderr}"
                )
    assert not differences, "\n".join(differences)


def test_the_cache_is_reused_and_given_up_when_memory_runs_short(printed):
    code = """
def mebibytes(count):
    return torch.ones(count << 18, device="cuda")
def report():
    print(torch.cuda.memory_allocated() >> 20, torch.cuda.memory_reserved() >> 20)
for _ in range(3):
    mebibytes(6)
report()
x = mebibytes(8)
report()
try:
    mebibytes(5)
except torch.OutOfMemoryError as error:
    print(str(error).split(".")[0])
try:
    x[:1 << 18].sort()
except torch.OutOfMemoryError:
    print("no room to sort")
print(x[:5000].sort().values.sum().item(), torch.cuda.max_memory_allocated() >> 20)
del x
torch.cuda.empty_cache()
report()
"""
    wanted = ["0 6", "8 8", "CUDA out of memory", "no room to sort", "5000.0 11", "0 0"]
    assert printed(code, mebibytes=12) == wanted


def test_cublas_waits_for_a_large_product_and_may_take_the_cache(printed):
    code = """
small, large = torch.ones(4, 4, device="cuda"), torch.ones(2, 200, device="cuda")
held = torch.ones(1 << 19, device="cuda")
print((small @ small).sum().item())
try:
    large @ large.T
except torch.OutOfMemoryError:
    print("no room for cuBLAS")
del held
print((large @ large.T).sum().item())
"""
    assert printed(code, mebibytes=5) == ["64.0", "no room for cuBLAS", "800.0"]


@pytest.mark.parametrize("launch", range(1, 9))
def test_a_fault_is_an_exception_and_the_cpu_goes_on(printed, launch):
    code = """
try:
    x = torch.ones(3000, device="cuda")
    print(x[x > 0].sort().values.sum())
except torch.AcceleratorError as error:
    print(error)
print(torch.ones(2).sum())
"""
    wanted = ["CUDA error: an illegal memory access was encountered", "tensor(2.)"]
    assert printed(code, fault_at=launch) == wanted


def test_several_gpus(printed):
    code = """
x = torch.arange(3, device="cuda:1")
print(torch.cuda.device_count(), x.to("cuda:0") + 1, torch.cuda.memory_allocated(1))
with torch.cuda.device(1):
    print(torch.ones(1).cuda().device, torch.cuda.current_device())
with torch.cuda.device(-1):
    print(torch.cuda.current_device(), torch.cuda.get_device_capability())
gpu = torch.cuda.get_device_properties(1)
print(gpu.name, gpu.major, gpu.total_memory >> 20)
"""
    assert printed(code, gpus=2, mebibytes=64) == [
        "2 tensor([1, 2, 3], device='cuda:0') 512",
        "cuda:1 1",
        "0 (9, 0)",
        "Emulated CUDA device 9 64",
    ]


def test_forked_graders_open_the_gpu_for_themselves(tensortutor, using, tmp_path):
    (tmp_path / "ada.py").write_text("# %% best-device\nt.cuda() if torch.cuda.is_available() else t\n")
    lesson = ROOT / "tests" / "data" / "example-lesson.json"
    arguments = "grade", "--lessons", lesson, "--format", "json", "--fail-under", "1", "ada.py"
    wanted, got = tensortutor(*arguments), tensortutor(*arguments, "--cuda", "real", env=using())
    assert (got.returncode, got.stdout) == (0, wanted.stdout), got.stderr


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"gpus": 0}, "no CUDA-capable device"),
        ({"capability": 61}, "compute capability 6.1, and the module needs 7.5"),
        ({"module": "absent"}, "the CUDA module does not load"),
    ],
)
def test_a_missing_gpu_is_explained(tensortutor, using, settings, reason):
    doctor = tensortutor("doctor", env=using(**settings))
    assert doctor.returncode == 0
    assert "GPU: simulated, because" in doctor.stdout and reason in doctor.stdout
    refused = tensortutor("run", "--cuda", "real", "-c", "1", env=using(**settings))
    assert refused.returncode == 2 and reason in refused.stderr


def test_doctor_describes_the_machine(tensortutor, using, tmp_path):
    lines = tensortutor("doctor", env=using()).stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["Version", "BLAS", "Threads", "GPU", "Data folder"]
    assert lines[3] == "GPU: cuda:0 is Emulated CUDA device, with 16.0 GiB and compute capability 9.0"
    assert lines[4].endswith(str(tmp_path / "data" / "tensortutor"))
    assert "GPU: simulated\n" in tensortutor("doctor", "--cuda", "sim").stdout
    assert "GPU: none" in tensortutor("doctor", "--cuda", "off").stdout


def test_the_real_module_loads_and_asks_the_driver(tensortutor, binary, using):
    """The emulation's libcuda.so.1 is no driver, and NVIDIA's runtime says so."""
    if not (Path(binary).parent / "engine" / "cuda" / "tensortutor-cuda.so").exists():
        pytest.skip("built without nvcc")
    done = tensortutor("doctor", env=using() | {"TENSORTUTOR_CUDA_MODULE": ""})
    assert "CUDA found no GPU that it can use (" in done.stdout


@pytest.mark.parametrize("place", ["bin", "lib/tensortutor"])
def test_the_module_is_found_from_the_program(binary, using, tmp_path, place):
    for folder in "bin", place:
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    program, env = shutil.copy(binary, tmp_path / "bin"), using()
    shutil.copy(env.pop("TENSORTUTOR_CUDA_MODULE"), tmp_path / place / "tensortutor-cuda.so")
    expect_success([program, "doctor", "--cuda", "real"], env)
