"""Where things are."""
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SPANFOLD = ROOT / "build/spanfold"
HOST = ROOT / "build/bench_host"
PLUGIN = ROOT / "build/libbench_plugin.so"
CACHE = ROOT / "build/bench"
