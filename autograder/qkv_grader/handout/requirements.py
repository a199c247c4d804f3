"""The packages that students need, as pip is asked for them, by the name that is imported."""

import re

REQUIREMENTS = {
    "anywidget": "anywidget>=0.9",
    "einops": "einops>=0.8",
    "jupyterlab": "jupyterlab>=4.2",
    "matplotlib": "matplotlib>=3.8",
    "matplotlib_fontja": "matplotlib-fontja>=1.1",
    "numpy": "numpy>=2.0",
    "scipy": "scipy>=1.13",
    "torch": "torch>=2.4,<3",
    "transformers": "transformers>=4.45",
}
# Only for the assignments whose notebooks match these patterns.
_FURTHER = {"torch": "import torch|gpt2", "einops": "einops", "transformers": "gpt2"}


def requirements_file(text: str) -> str:
    """For notebooks whose cells have this text."""
    needed = (name for name in REQUIREMENTS if re.search(_FURTHER.get(name, ""), text))
    return "".join(f"{REQUIREMENTS[name]}\n" for name in needed)
