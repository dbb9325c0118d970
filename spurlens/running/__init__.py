"""Takes a stage's plan through a model: batches, threads, Ray, recording and kept features."""
