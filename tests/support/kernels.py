"""Running a notebook's cells in a real kernel of a given Python."""

import nbformat
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient


def run_cells(python, folder, cells, allow_errors=False):
    """Unless errors are allowed, any traceback fails the test."""
    manager = AsyncKernelManager()
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    # Large imports leave little garbage, and spend long looking for it.
    argv += ["--IPKernelApp.exec_lines=__import__('gc').set_threshold(20_000)"]
    manager._kernel_spec = KernelSpec(argv=argv, language="python", env={"OMP_NUM_THREADS": "1"})
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.from_dict({**c, "source": "".join(c["source"])}) for c in cells]
    resources = {"metadata": {"path": folder}}
    client = NotebookClient(notebook, km=manager, resources=resources, allow_errors=allow_errors)
    client.shutdown_kernel = "immediate"
    return client.execute(cleanup_kc=True).cells


def said(cells):
    def text(output):
        shown = output.get("text") or output.get("data", {}).get("text/plain", "")
        return shown or "\n".join(output.get("traceback", []))

    return "\n".join(text(output) for cell in cells for output in cell.get("outputs", []))
