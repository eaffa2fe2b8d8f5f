import subprocess
import venv

from helpers import NEWS, ROOT


def test_the_base_install_works_outside_the_checkout(tmp_path):
    """A fresh environment gets the newest libraries allowed, and has no torch to lean on."""
    venv.create(tmp_path / "env", with_pip=True)

    def installed(program, *arguments):
        command = [tmp_path / "env" / "bin" / program, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    for command in (["pip", "install", "-q", "--no-compile", ROOT], ["kgpop", "populate", NEWS]):
        result = installed(*command)
        assert result.returncode == 0, result.stderr
    assert "Somali rebels" in installed("kgpop", "query", "dyads").stdout
    assert installed("kgpop", "validate").returncode == 0
    assert 'pip install ".[train]"' in installed("kgpop", "train", NEWS, "--out", "model").stderr
