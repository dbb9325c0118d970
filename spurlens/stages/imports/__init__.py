"""Takes in scores and answers that were computed elsewhere."""
