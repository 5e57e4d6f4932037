"""Where things are."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SPANFOLD = ROOT / "build/spanfold"
HOST = ROOT / "build/bench_host"
PLUGIN = ROOT / "build/libbench_timing_log.so"
ANALYZER_PLUGIN = ROOT / "build/libbench_gaps.so"
WRITER_PLUGIN = ROOT / "build/libbench_html_table.so"

# Inputs are so many times smaller, for a trial that shows only whether the suites run.
SHRINK = int(os.environ.get("SPANFOLD_BENCH_SHRINK", "1"))
CACHE = ROOT / ("build/bench" if SHRINK == 1 else f"build/bench-shrunk-{SHRINK}")
