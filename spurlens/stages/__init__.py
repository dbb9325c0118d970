"""The stages of an audit. Each plans in SQL, computes with the file closed, and writes."""
