# %% paths
import os

print(os.path.join("a", "b/", "c.pt"), os.path.join("a", "/b"), os.path.join("", "a", ""), os.sep)
for path in ("a/b.tar.gz", "/a", "a//b/", ".hidden", "", "a.b/c"):
    print(os.path.dirname(path), os.path.basename(path), os.path.splitext(path), sep="|")

# %% environment
import os

os.environ["TENSORTUTOR_EXAMPLE"] = "1"
print(os.getenv("TENSORTUTOR_EXAMPLE"), os.environ.get("TENSORTUTOR_OTHER", "unset"))

# %% sys-and-timeit
import sys
import timeit

print("shown", file=sys.stdout)
sys.path.append("..")
calls = []
print(sys.stdout.write("é\n"), sys.stdout.flush(), sys.path[-1], timeit.timeit(lambda: calls.append(1), number=3) >= 0, calls)

# %% pathlib-names
import os
from pathlib import Path

for path in (Path("runs") / "a.b.pt", "/top" / Path("./x//y/"), Path(), Path("/"), Path("a", "/b", ".c"), Path("../d.")):
    print(repr(path), f"{path}", path.name, path.stem, path.suffix, path.parent, sep="|")
print(Path("a/") == Path("a"), Path("a") == "a", len({Path("a"), Path("./a")}), os.path.join(Path("a"), Path("b")))
Path("a") / 1

# %% pathlib-saving-and-removing
import os
from pathlib import Path

folder = Path("/tmp") / "tensortutor-example"
folder.mkdir(parents=True, exist_ok=True)
torch.save(torch.arange(2), folder / "pair.pt")
print(folder.exists(), os.path.exists(folder / "pair.pt"), torch.load(f"{folder}/pair.pt"))
os.remove(folder / "pair.pt")
print((folder / "pair.pt").exists())
folder.mkdir()

# %% a-number-for-a-path
import os

os.path.basename(1)
