"""Reading a GPT-2 from Hugging Face or from a folder.

Whatever a learner can put right is printed as a message, and the result is then None.
"""

from __future__ import annotations

import contextlib
import inspect
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qkv.gpt2.notices import quiet
from qkv.language import tr

if TYPE_CHECKING:
    from qkv.gpt2.model import Gpt2

MODEL_NAME = "distilbert/distilgpt2"
FILES = ("config.json", "tokenizer.json", "model.safetensors")


class _Problem(Exception):
    """Its text is for the learner."""


def load(folder: str | Path | None = None) -> Gpt2 | None:
    """The GPT-2 in `folder`, or else distilgpt2, which is downloaded once and then kept."""
    # "Copy as path" on Windows adds the quotes.
    given = str(folder or "").strip().strip("\"'")
    try:
        with quiet():
            _require_torch()
            _require_transformers()
            return _read(Path(given).expanduser() if given else _download())
    except _Problem as problem:
        print(problem)
        return None


def is_loaded(model: Gpt2 | None) -> bool:
    """Whether a demonstration has its model. If not, say so."""
    if model is None:
        print(tr("This cell needs the model. Run the cell that loads it, and read its message."))
    return model is not None


def _require_torch() -> None:
    if not find_spec("torch"):
        raise _Problem(
            tr(
                "The real model needs PyTorch, which is a large download. Run `%pip install torch "
                "transformers` in a new cell, restart the kernel and run the notebook again. The "
                "exercises and their checks work without it."
            )
        )


def _require_transformers() -> None:
    try:
        from transformers import AutoConfig, AutoTokenizer, GPT2Model  # noqa: F401
    # A version that does not fit torch or NumPy raises more than ImportError.
    except Exception as error:
        if not (isinstance(error, ModuleNotFoundError) and error.name == "transformers"):
            message = tr(
                "The transformers package does not load. Run `%pip install -U transformers` in a "
                "new cell, and restart the kernel. The exercises and their checks work without "
                "it.\nCause: {cause}"
            )
            raise _Problem(message.format(cause=_cause(error))) from None
        raise _Problem(
            tr(
                "The real model needs the transformers package. Run `%pip install transformers` "
                "in a new cell, restart the kernel and run the notebook again. The exercises and "
                "their checks work without it."
            )
        ) from None


def _download() -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    kept = [try_to_load_from_cache(MODEL_NAME, name) for name in FILES]
    if all(isinstance(path, str) for path in kept):
        return Path(str(kept[0])).parent
    print(tr("Downloading {name} (about 350 MB). This happens once.").format(name=MODEL_NAME))
    # An older client takes no bar, and draws its own as a widget.
    takes_bar = "tqdm_class" in inspect.signature(hf_hub_download).parameters
    options = {"tqdm_class": _bar()} if takes_bar else {}
    try:
        paths = [hf_hub_download(MODEL_NAME, name, **options) for name in FILES]
    # Each version of the client, and each HTTP library under it, has errors of its own.
    except Exception as error:
        message = tr(
            "Could not download {name}. You may be offline, or the disk may be full. Try again, "
            "or get {files} from its Hugging Face page on another computer, put them in "
            "one folder and set `model_folder` to it. The exercises and their checks work "
            "without the model.\nCause: {cause}"
        )
        raise _Problem(
            message.format(name=MODEL_NAME, files=", ".join(FILES), cause=_cause(error))
        ) from None
    return Path(paths[0]).parent


def _bar() -> Any:
    from tqdm import tqdm

    class Bar(tqdm):
        """On standard output, because nbgrader counts anything on standard error as a failure."""

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs | {"file": sys.stdout, "mininterval": 0.5})

    return Bar


def _read(folder: Path) -> Gpt2:
    from transformers import AutoConfig, AutoTokenizer, GPT2Model

    from qkv.gpt2.model import Gpt2

    try:
        _require_files(folder)
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type != "gpt2":
            message = tr("{folder} holds a model of the type {kind}. This lesson needs a GPT-2.")
            raise _Problem(message.format(folder=folder, kind=config.model_type))
        with _no_loading_bar():
            loaded: Any = GPT2Model.from_pretrained(
                folder, attn_implementation="eager", output_loading_info=True
            )
        network, report = loaded
        # The library fills whatever is missing with random numbers.
        if report["missing_keys"]:
            message = tr("The weights in {folder} are incomplete: {name} is missing.")
            raise _Problem(message.format(folder=folder, name=min(report["missing_keys"])))
        return Gpt2(network, AutoTokenizer.from_pretrained(folder, trust_remote_code=False))
    except _Problem:
        raise
    # A damaged file can fail in the JSON, safetensors or tokenizer library.
    except Exception as error:
        message = tr("Could not read the model in {folder}. Get a fresh copy.\nCause: {cause}")
        raise _Problem(message.format(folder=folder, cause=_cause(error))) from None


def _require_files(folder: Path) -> None:
    if not folder.is_dir():
        message = tr("There is no folder {folder}. Correct `model_folder`, or set it to None.")
        raise _Problem(message.format(folder=folder.absolute()))
    present = {path.name for path in folder.iterdir()}
    if "pytorch_model.bin" in present:
        present.add("model.safetensors")
    if {"vocab.json", "merges.txt"} <= present:
        present.add("tokenizer.json")
    if missing := [name for name in FILES if name not in present]:
        message = tr("The folder {folder} lacks these files of the model: {files}.")
        raise _Problem(message.format(folder=folder, files=", ".join(missing)))


@contextlib.contextmanager
def _no_loading_bar() -> Iterator[None]:
    """In a notebook that bar is a widget, which a saved file shows as stuck at 0%."""
    from transformers.utils import logging as notices

    was_on = notices.is_progress_bar_enabled()
    notices.disable_progress_bar()
    try:
        yield
    finally:
        if was_on:
            notices.enable_progress_bar()


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0][:300]
