# The start of every timed program. Both sides run it, so it keeps to the Python that tensortutor has.
import math
import time
import torch


def fingerprint(value):
    """A number that differs if the two sides computed different things."""
    if type(value).__name__ == "ndarray":
        value = torch.from_numpy(value)
    if isinstance(value, torch.Tensor):
        return value.detach().double().nan_to_num(0, 0, 0).abs().sum().item() + value.numel()
    if isinstance(value, (int, float)):
        return float(value)
    if isinstance(value, (tuple, list)):
        return sum(fingerprint(item) for item in value[:8]) + len(value)
    return float(len(value)) if isinstance(value, (str, dict, set)) else 0.0


def best_time(run, seconds):
    """The least time for one repeat, among samples that are each long enough for the clock."""
    repeats, samples, best = 1, 0, math.inf
    # One thread's processor time leaves out what other programs took meanwhile.
    clock = time.process_time if torch.get_num_threads() == 1 else time.perf_counter
    deadline = time.perf_counter() + seconds
    while samples < 2 or time.perf_counter() < deadline:
        start = clock()
        run(repeats)
        elapsed = clock() - start
        if elapsed < 2e-4:
            repeats *= 2
        else:
            samples += 1
            best = min(best, elapsed / repeats)
    return best


def measure(number, prepare, seconds):
    input()  # Waits for its turn.
    torch.manual_seed(number)
    try:
        run = prepare()
        result = fingerprint(run(1))
        print(best_time(run, seconds), result, flush=True)
    except Exception as error:
        print("failed", repr(str(error)[:100]), flush=True)
