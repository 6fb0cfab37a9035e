import os
import subprocess
import sys

import pytest

PROGRAM = """
from mamcr_core.jit import BARE, njit

@njit(**BARE)
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


def run(folder, before=""):
    if not (program := folder / "program.py").exists():
        program.write_text(before + PROGRAM)
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    done = subprocess.run([sys.executable, program], env=environment, capture_output=True, text=True)
    return done.stdout.strip() or done.stderr


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 200)])
@pytest.mark.usually(0)
def test_a_damaged_file_of_compiled_code_is_made_again(tmp_path, suffix, kept):
    assert run(tmp_path) == "42 0"
    (path,) = tmp_path.glob(f"compiled/**/*.{suffix}")
    path.write_bytes(path.read_bytes()[:kept])
    assert [run(tmp_path), run(tmp_path)] == ["42 0", "42 1"]


def test_a_disk_that_takes_no_compiled_code_does_not_stop_it(tmp_path):
    pytest.importorskip("resource")
    assert run(tmp_path, "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n") == "42 0"
    assert not list(tmp_path.glob("compiled/**/*.nb?"))
