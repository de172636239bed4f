"""Progress that nobody asked for: only of a long call, and only where someone is watching."""

import io
import sys
import time

import nbformat
import pytest
from nbclient import NotebookClient

from jollycat_agents import Actor, evaluate, watching
from jollycat_agents.progress import progress_bar, remark
from jollycat_agents.watching import shows_progress
from jollycat_agents.workers import worker_process


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def watch(monkeypatch):
    """Call it in the test, since pytest puts back its own streams after the fixtures."""

    def at(stream, short_call=0.01):
        monkeypatch.setenv("TERM", "xterm")
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setattr(watching, "_SHORT_CALL", short_call)
        monkeypatch.setattr(watching, "_BETWEEN_UPDATES", 0.01)
        return stream

    return at


@shows_progress
def count(inside=lambda: None, *, progress=None):
    if progress:
        remark("To do: sheep.")
    with progress_bar("Counting", 2, "sheep", show=progress) as report:
        report(1, "")
        inside()
    return progress


def until_shown(terminal, text):
    deadline = time.monotonic() + 30
    while text not in terminal.getvalue():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_long_call_shows_its_stage_and_leaves_the_callers_output_alone(watch, capsys):
    terminal = watch(Terminal())
    count(lambda: (until_shown(terminal, "Counting"), print("mine")))
    assert "To do: sheep.\n" in terminal.getvalue()
    assert "Done in" in terminal.getvalue()
    assert capsys.readouterr().out == "mine\n"


def test_a_short_call_prints_nothing(watch):
    terminal = watch(Terminal(), short_call=600)
    evaluate(Actor(lambda seed: lambda *_: 0), vs="keep", games=4, adjust=False)
    assert count() is True
    assert terminal.getvalue() == ""


@pytest.mark.parametrize(("stream", "progress"), [(io.StringIO, None), (Terminal, False)])
def test_a_pipe_or_a_refusal_gets_nothing(watch, stream, progress):
    written = watch(stream())
    assert count(lambda: time.sleep(0.05), progress=progress) is False
    assert written.getvalue() == ""


@pytest.mark.parametrize("outer", [None, False])
def test_a_call_within_another_stays_silent(watch, outer):
    watch(Terminal())
    inner = []
    count(lambda: inner.append(count()), progress=outer)
    assert (inner, count()) == ([False], True)


def test_a_failed_call_does_not_silence_the_next(watch):
    terminal = watch(Terminal())
    with pytest.raises(ZeroDivisionError):
        count(lambda: (until_shown(terminal, "Counting"), 1 / 0))
    assert "Stopped after" in terminal.getvalue()
    assert count() is True


def test_a_worker_stays_silent(watch, monkeypatch):
    watch(Terminal())
    monkeypatch.setattr(watching, "_outermost", watching.threading.Lock())
    monkeypatch.setattr("tempfile.tempdir", None)
    streams = io.BytesIO(), io.BytesIO()
    monkeypatch.setattr(worker_process, "take_standard_streams", lambda quiet: streams)
    worker_process.main("unused")
    assert count() is False


def test_a_notebook_sees_one_line_of_progress_and_then_the_table_and_the_figure():
    cells = [
        """
import time
from jollycat_agents import Actor, evaluate, watching
watching._SHORT_CALL = 0.1
slow = Actor(lambda seed: time.sleep(0.1) or (lambda *_: 0))
(result := evaluate(slow, vs="keep", games=8, adjust=False))
""",
        "result.plot()",
    ]
    updates = []

    class Client(NotebookClient):
        def process_message(self, message, *place):
            if message["msg_type"] == "update_display_data":
                updates.append(message["content"]["data"]["text/plain"])
            return super().process_message(message, *place)

    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    Client(notebook).execute()
    called, plotted = ([output.data for output in cell.outputs] for cell in notebook.cells)
    assert any("Playing" in update for update in updates)
    progress, table = called
    assert progress["text/plain"].startswith("To do: ")
    assert "Done in" in progress["text/plain"]
    assert "<table>" in table["text/html"]
    assert "Win rate" in table["text/plain"]
    assert "image/png" in plotted[0]
