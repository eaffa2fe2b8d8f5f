"""The fixed part of each prompt, from templates that users can replace."""

import hashlib
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from kgpop.errors import KgpopError
from kgpop.files import StrPath, read_text
from kgpop.resources import PROMPTS


class Prompts:
    def __init__(self, folder: StrPath | None) -> None:
        files = {path.name: path for path in PROMPTS.glob("*.jinja")}
        if folder is not None:
            own = {path.name: path for path in Path(folder).glob("*.jinja")}
            if not own or own.keys() - files.keys():
                raise KgpopError(
                    f"--prompts must be a folder whose .jinja files are named as those in {PROMPTS}"
                    + "".join(f"; {name} is not" for name in sorted(own.keys() - files.keys()))
                )
            files |= own
        self._files, texts = files, {name: read_text(files[name]) for name in sorted(files)}
        self.fingerprint = hashlib.sha256(repr(texts).encode()).hexdigest()
        self._templates = SandboxedEnvironment(
            loader=jinja2.DictLoader(texts),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            auto_reload=False,
        )
        for name, text in texts.items():  # a slip is to be found before anything is paid for
            try:
                self._templates.parse(text)
            except jinja2.TemplateSyntaxError as error:
                raise KgpopError(f"{files[name]}, line {error.lineno}: {error.message}") from error

    def render(self, step: str, **facts: Any) -> str:
        name = f"{step}.jinja"
        try:
            return self._templates.get_template(name).render(facts).strip()
        except Exception as error:  # a template is a small program
            raise KgpopError(f"{self._files[name]}: {error}; it has {', '.join(facts)}") from error
