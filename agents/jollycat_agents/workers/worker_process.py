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
    cache_misses.has_told = True
    tempfile.tempdir = folder  # so that nothing is left behind when this process is killed
    opening, players = read_message(inbox) or b"", None
    write_message(outbox, b"")
    outcome: tuple[object, Exception | None]
    while question := read_message(inbox):
        try:
            players = pickle.loads(opening) if players is None else players
            outcome = (pickle.loads(question)(players), None)
        except Exception as error:
            error.add_note(f"In a worker:\n{traceback.format_exc()}")
            outcome = (None, error)
        write_message(outbox, pickle.dumps(outcome))


if __name__ == "__main__":
    main(sys.argv[1])
