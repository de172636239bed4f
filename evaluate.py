"""The same as `jollycat evaluate`."""

import sys

from jollycat_agents.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["evaluate", *sys.argv[1:]]))
