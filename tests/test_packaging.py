import os
import subprocess
import sys

from helpers import NEWS, ROOT

# The base install has none of these, so the run must not need them.
WITHOUT_TRAINING = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx"]))
import kgpop.cli
assert kgpop.__file__.startswith(sys.argv.pop(1))
kgpop.cli.main()
"""


def test_an_installed_wheel_works_outside_the_checkout_without_torch(tmp_path):
    site = tmp_path / "site"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, ROOT],
        check=True,
    )

    def installed(*arguments):
        command = [sys.executable, "-c", WITHOUT_TRAINING, site, *arguments]
        return subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(site)},
            capture_output=True,
            text=True,
        )

    assert installed("populate", NEWS).returncode == 0
    assert "Somali rebels" in installed("query", "dyads").stdout
    assert installed("validate").returncode == 0
    assert 'pip install ".[train]"' in installed("train", NEWS, "--out", "model").stderr
