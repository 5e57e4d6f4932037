"""Makes up a game's event log, the same for the same seed."""
import random
from pathlib import Path

START = 1_700_000_000_000_000_000
LOADING_SHARE = 0.02
COMPILE_CHANCE = 0.002


def write_log(path: Path, frames: int, seed: int = 1) -> None:
    """About 60 frames a second, a memory line for each, and hitches as pipelines compile."""
    chance = random.Random(seed)
    now = START
    memory = 1 << 28
    with path.open("w") as out:
        def log(name: str, time: int, attributes: str = "") -> None:
            out.write(f"{name},timestamp:{time}{attributes},trace_attr:\n")

        log("frame_time_layer_init", now)
        now += 50_000_000
        for frame in range(frames):
            frame_time = int(chance.lognormvariate(0, 0.15) * 16_300_000)
            if chance.random() < COMPILE_CHANCE:
                duration = int(chance.expovariate(1 / 60e6))
                frame_time += duration
                hashes = [f"{chance.getrandbits(64):#x}" for _ in range(chance.choice((1, 2, 2)))]
                kind = "graphics" if len(hashes) > 1 else "compute"
                log(f"create_{kind}_pipelines", now + 1_000_000 + duration,
                    f',hashes:"[{",".join(hashes)}]",duration:{duration}')
                memory += chance.randrange(1 << 20)
            # The layer reads one clock for the frame time and another for the timestamp.
            now += frame_time + chance.randrange(-500, 500)
            log("memory_usage_present", now - 20_000, f",current:{memory},peak:{memory}")
            log("frame_present", now,
                f",frame_time:{frame_time},started:{int(frame >= frames * LOADING_SHARE)}")
        log("frame_time_layer_exit", now + 1000, ",finish_cause:application_exit")
