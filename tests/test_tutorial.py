"""The tutorial runs in a real kernel, shrunk through the parameters of its first cell."""

import os
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parent.parent
TUTORIAL = ROOT / "examples" / "tutorial.ipynb"
SMALL = "\nSTEPS, SEEDS, TOKENS = 2**15, 2, 1"


def code_of(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def test_the_tutorial_ends_in_the_table_and_the_figure(tmp_path):
    notebook = nbformat.read(TUTORIAL, 4)
    first, *_, table, figure = code_of(notebook)
    first.source += SMALL
    own = {name: str(tmp_path) for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR")}
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}})
    client.create_kernel_manager().ip = "127.0.0.1"
    client.owns_km = True
    client.execute(env=os.environ | own)

    shown = table.outputs[-1].data
    gains = re.findall(r"^PPO, rate \S+ +2 +32,768 +([\d.]+) \(", shown["text/plain"], re.M)
    slow, fast = map(float, gains)
    assert 0 < fast < 0.9 * slow  # the higher rate has begun to learn
    assert "<table>" in shown["text/html"]
    assert "image/png" in figure.outputs[-1].data


def test_the_tutorial_is_stored_with_its_figure_and_no_error():
    outputs = [output for cell in code_of(nbformat.read(TUTORIAL, 4)) for output in cell.outputs]
    assert {output.output_type for output in outputs} <= {"execute_result", "display_data"}
    assert "image/png" in outputs[-1].data
