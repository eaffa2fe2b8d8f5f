"""Where the files that ship with kgpop are."""

from pathlib import Path

VERSION = "0.3.0"
PACKAGE = Path(__file__).parent
BUILT_IN_MODEL = PACKAGE / "model"

# A wheel carries these folders inside the package; a checkout keeps them beside it.
_ROOT = PACKAGE if (PACKAGE / "queries").is_dir() else PACKAGE.parent
ONTOLOGIES = _ROOT / "ontologies"
QUERIES = _ROOT / "queries"
PROMPTS = _ROOT / "prompts"
SHAPES = _ROOT / "shapes"


def query_text(name: str) -> str:
    return (QUERIES / f"{name}.rq").read_text(encoding="utf-8")
