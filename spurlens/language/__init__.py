"""Words: the prompts, the reading of answers, nouns and the cue vocabulary."""
