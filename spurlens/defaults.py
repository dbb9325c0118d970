"""What is used when the user does not say. Kept apart so that `--help` imports nothing else."""

DEFAULT_DATABASE = "spurlens.duckdb"
DEFAULT_DETECTOR = "google/owlv2-base-patch16-ensemble"
DEFAULT_QUERY = "a photo of {cue}"  # chosen by benchmarks/query_wording.py
DEFAULT_K = 50
FRESH_GROUPS = 2  # an adaptive audit's groups, in multiples of K
DEFAULT_PROBED = 40
DEFAULT_CELL = 50
DEFAULT_CONCURRENCY = 8
DEFAULT_MAX_TOKENS = 256
DEFAULT_TIMEOUT = 120.0
# An identity records max_pixels only where it differs from this, so this must never change.
DEFAULT_MAX_PIXELS = 1024 * 1024
