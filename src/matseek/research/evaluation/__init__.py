"""Scores of the search on a retrieval benchmark."""
