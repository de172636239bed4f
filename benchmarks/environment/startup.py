"""How long a new process takes to be of use, once the kernel is compiled."""

import subprocess
import sys
from statistics import median
from time import perf_counter

from benchmarks import machine
from benchmarks.report import Row, show

FIRST_STEP = "import jollycat_env; e = jollycat_env.env(); e.reset(seed=0); e.last(); e.step(0)"
PEER_STEP = (
    "import pettingzoo; e = pettingzoo.make('aec', 'classic/leduc_holdem-v4'); e.reset(seed=0);"
    "e.step(int(e.last()[0]['action_mask'].argmax()))"
)
COMMANDS = {
    "help": ["-m", "jollycat_agents", "--help"],
    "pip": ["-m", "pip", "--help"],
    "step": ["-c", FIRST_STEP],
    "leduc": ["-c", PEER_STEP],
}


def seconds(arguments: list[str]) -> float:
    start = perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return perf_counter() - start


def main() -> None:
    machine.pin(1)
    runs = [{name: seconds(command) for name, command in COMMANDS.items()} for _ in range(8)]
    time = {name: median(run[name] for run in runs[1:]) for name in COMMANDS}
    rows = [
        Row("jollycat --help", time["help"], None, 0.5, at_most=True),
        Row("the same, beside pip --help", time["help"], time["pip"]),
        Row("the first step", time["step"], None, 1.5, at_most=True),
        Row("the same, beside leduc_holdem_v4's", time["step"], time["leduc"]),
    ]
    show("Seconds from a new process", rows)


if __name__ == "__main__":
    main()
