"""The SQLite index behind a library: its format, its upkeep and its search."""
