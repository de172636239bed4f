"""The three commands that store work as they go, at their smallest."""

import io

from PIL import Image

from tests.hard_use.stored_work import going_on

FLAGS = {
    "train": "--steps 64 --eval-every 32 --tables 8 --rollout-steps 4 --hidden 8 8 "
    "--critic-hidden 8 --eval-games 4 --tokens 1 --no-exact-gain",
    "solve": "--rules le_her --iterations 4",
    "leaderboard": "keep random --games 40 --tokens 1 --seed 1 --no-gain --workers 1",
}

_picture = io.BytesIO()
Image.new("L", (1, 1)).save(_picture, "png")
PICTURE = _picture.getvalue()


def arguments(name, folder):
    return [name, *FLAGS[name].split(), *going_on(name, folder)]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def error_line(status, said):
    """The one line that ends a failed command, after whatever progress it showed."""
    lines = said.splitlines()
    assert status == 2, said
    assert "Traceback" not in said
    assert [line for line in lines if line.startswith("jollycat: ")] == lines[-1:]
    return lines[-1]


class Killed(BaseException):
    pass


def failing_at(count, function, error):
    """`function`, which fails from its call number `count` on."""
    calls = iter(range(count))

    def failing(*given, **options):
        if next(calls, None) is None:
            raise error
        return function(*given, **options)

    return failing
