"""Prompts, the parsing of replies, nouns, the cue vocabulary, and secrets in text."""
