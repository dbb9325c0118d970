"""One reader for each format of dataset."""
