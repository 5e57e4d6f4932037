"""Draws docs/timeline.png from two made-up runs of a game. Run it from anywhere."""
import math
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).resolve().parent
START = 1_700_000_000_000_000_000
SECONDS = 120
LOADING_SECONDS = 14
NEW_SCENES = (38, 71, 97)


def compile_chance(second: float) -> float:
    """For each frame. Pipelines are made while loading, and as each new scene comes into view."""
    if second < LOADING_SECONDS:
        return 0.2
    return 0.3 if any(0 <= second - scene < 3 for scene in NEW_SCENES) else 0.004


def play(compile_ms: float) -> Iterator[str]:
    chance = random.Random(1)
    now = 0
    yield f"frame_time_layer_init,timestamp:{START}\n"
    while (second := now / 1e9) < SECONDS:
        is_playing = second >= LOADING_SECONDS
        usual_ms = 14 + 1.3 * math.sin(second / 6) + math.sin(second / 2.3) if is_playing else 28
        frame_time = int(usual_ms * chance.lognormvariate(0, 0.12) * 1e6)
        if chance.random() < compile_chance(second):
            duration = int(compile_ms * chance.lognormvariate(0, 0.6) * 1e6)
            kind = "compute" if chance.random() < 0.2 else "graphics"
            yield (f"create_{kind}_pipelines,timestamp:{START + now + duration},"
                   f'hashes:"[{chance.getrandbits(64):#x}]",duration:{duration}\n')
            frame_time += duration
        now += frame_time
        yield (f"frame_present,timestamp:{START + now},frame_time:{frame_time},"
               f"started:{int(is_playing)}\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        words: list[str | Path] = [DOCS.parent / "tools/run", "plot", "-o", DOCS / "timeline.png",
                                   "--size", "900x520", "--scale", "2",
                                   "--title", "Frame rate (generated data)"]
        for name, compile_ms in (("Cold pipeline cache", 70), ("Warm pipeline cache", 4)):
            log = Path(scratch, name)
            log.write_text("".join(play(compile_ms)))
            words += ["-d", name, log]
        subprocess.run(words, check=True)


if __name__ == "__main__":
    main()
