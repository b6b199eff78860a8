"""Where work runs: threads, processes, a Ray cluster, a GPU."""
