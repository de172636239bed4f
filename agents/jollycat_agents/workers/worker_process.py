"""The program of a local worker: take the job's agents, then run one task after another."""

import pickle
import sys
import tempfile
import traceback

from jollycat_agents.watching import stay_silent
from jollycat_agents.workers.channel import read_message, take_standard_streams, write_message
from jollycat_env.kernel import cache_misses


def main(folder: str) -> None:
    inbox, outbox = take_standard_streams(quiet=False)
    stay_silent()
    tempfile.tempdir = folder  # so that nothing is left behind when this process is killed
    if not (opening := read_message(inbox)):
        return
    (cache_misses.has_told, packed), players = pickle.loads(opening), None
    write_message(outbox, b"")
    outcome: tuple[object, Exception | None]
    while question := read_message(inbox):
        try:
            players = pickle.loads(packed) if players is None else players
            outcome = (pickle.loads(question)(players), None)
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            outcome = (None, error)
        write_message(outbox, pickle.dumps(outcome))


if __name__ == "__main__":
    main(sys.argv[1])
