"""Where things are."""
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
SPANFOLD = ROOT / "build/spanfold"
CACHE = ROOT / "build/bench"
