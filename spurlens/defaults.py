"""Default settings. They have their own module so that `--help` imports nothing heavy."""

DEFAULT_DATABASE = "spurlens.duckdb"
DEFAULT_DETECTOR = "google/owlv2-base-patch16-ensemble"
# Searches for things to cut out. It has a sixth of the patches, and the witness checks its boxes.
QUICK_DETECTOR = "google/owlvit-base-patch32"
DEFAULT_QUERY = "a photo of {cue}"  # chosen by benchmarks/query_wording.py
DEFAULT_DESCRIBE = "Describe this image."
DEFAULT_WITNESS = "google/siglip-base-patch16-224"
SEGMENTER = "facebook/sam2.1-hiera-tiny"
FEWEST_CUTOUTS = 8  # that can confirm a cue; sql/cutouts/fewest_examples.sql has the same figure
ENOUGH_CUTOUTS = 16  # of a cue; no more are made
DEFAULT_K = 50  # images in a group, as in the paper
FRESH_GROUPS = 2  # an adaptive audit measures on groups of this many times K
DEFAULT_PROBED = 40  # images of a group that a probe edits in each experiment
DEFAULT_SWEPT = 24  # backgrounds on which a sweep confirms a pair
DEFAULT_CELL = 50  # a remedy's examples of each kind: object or not, cue or not
DEFAULT_PINNED = 24  # a suite's unedited photographs with each class, and without it
FEWEST_PINNED = 12  # of each kind, in all; with fewer, no model could pass
DEFAULT_CONCURRENCY = 8  # requests in flight to a server
DEFAULT_MAX_TOKENS = 256
DEFAULT_TIMEOUT = 120.0  # seconds for one reply
# An identity records max_pixels only where it differs from this, so this must never change.
DEFAULT_MAX_PIXELS = 1024 * 1024
