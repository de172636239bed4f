"""A replay as an animated GIF, written frame by frame so that memory does not grow with it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from jollycat_agents import storage
from jollycat_agents.arena.recorder import Replay
from jollycat_agents.play.replay import labels, play_back
from jollycat_agents.progress import progress_bar
from jollycat_env.errors import UsageError
from jollycat_env.rendering.renderer import picture
from jollycat_env.rendering.scene import Scene, scenes

MAX_FRAMES = 2000
_MOVE_MS, _SHOWDOWN_MS, _END_MS = 900, 2200, 4000
_UNCHANGED = 255  # the palette's transparent entry
_FLAT_COLOURS = 64


def write_gif(path: Path, replay: Replay, viewer: int | None, *, progress: bool = False) -> int:
    """Write a frame for each deal and each move, and give their number."""
    count = sum(1 + len(each.moves) for each in replay.rounds)
    if count > MAX_FRAMES:
        raise UsageError(
            f"this game takes {count:,} frames, and a GIF has at most {MAX_FRAMES:,}: "
            "leave out --out to read it as text"
        )
    names = labels(replay.names)
    frames = [scene for game in play_back(replay) for scene in scenes(game, viewer, names)]
    with (
        progress_bar("Drawing", count, "frames", show=progress) as report,
        storage.replacing(path) as file,
    ):
        for done, blocks in enumerate(_encode(frames), 1):
            file.writelines(blocks)
            report(done, "")
        file.write(b";")
    return count


def _encode(frames: Sequence[Scene]) -> Iterator[list[bytes]]:
    palette, before = _palette(frames), None
    for number, scene in enumerate(frames, 1):
        image = Image.fromarray(picture(scene)).quantize(palette=palette, dither=Image.Dither.NONE)
        now, header = np.asarray(image), []
        if before is None:
            header = GifImagePlugin.getheader(image, info={"loop": 0})[0]
        else:
            image.frombytes(np.where(now == before, _UNCHANGED, now).astype(np.uint8).tobytes())
        before = now
        duration = _SHOWDOWN_MS if scene.showdown else _MOVE_MS
        yield header + GifImagePlugin.getdata(
            image,
            duration=_END_MS if number == len(frames) else duration,
            transparency=_UNCHANGED,
            disposal=1,
        )


def _palette(frames: Sequence[Scene]) -> Image.Image:
    """One palette for all frames: the commonest colours exactly, and a spread of the rest."""
    samples = np.stack([picture(s) for s in [*frames[:: len(frames) // 6 + 1], frames[-1]]])
    codes, counts = np.unique(
        samples @ np.array([1 << 16, 1 << 8, 1], np.int32), return_counts=True
    )
    colours = (codes[np.argsort(-counts)][:, None] >> np.array([16, 8, 0])).astype(np.uint8)
    spread = Image.fromarray(colours[None]).quantize(_UNCHANGED - _FLAT_COLOURS).getpalette() or []
    palette = Image.new("P", (1, 1))
    palette.putpalette(colours[:_FLAT_COLOURS].ravel().tolist() + spread)
    return palette
