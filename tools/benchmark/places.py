"""Where things are."""
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SPANFOLD = ROOT / "build/spanfold"
HOST = ROOT / "build/bench_host"
PLUGIN = ROOT / "build/libbench_timing_log.so"
ANALYZER_PLUGIN = ROOT / "build/libbench_gaps.so"
WRITER_PLUGIN = ROOT / "build/libbench_html_table.so"
CACHE = ROOT / "build/bench"
