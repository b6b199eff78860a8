"""Learn what words look like. Needs the `train` extra."""
