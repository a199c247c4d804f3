"""The packages that students need, as pip is asked for them, by the name that is imported."""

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
# Only for the assignments whose notebooks hold these words.
_FURTHER = {"torch": "import torch", "einops": "einops", "transformers": "gpt2"}


def requirements_file(text: str) -> str:
    """For notebooks whose cells have this text."""
    return "".join(f"{line}\n" for n, line in REQUIREMENTS.items() if _FURTHER.get(n, "") in text)
