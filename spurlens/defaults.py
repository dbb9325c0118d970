"""What is used when the user does not say. Kept apart so that `--help` imports nothing else."""

DEFAULT_DATABASE = "spurlens.duckdb"
DEFAULT_DETECTOR = "google/owlv2-base-patch16-ensemble"
DEFAULT_QUERY = "a photo of {cue}"  # chosen by benchmarks/query_wording.py
DEFAULT_K = 50
