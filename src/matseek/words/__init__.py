"""Search by words: in names and tags, and by what materials look like."""
