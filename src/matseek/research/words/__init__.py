"""Learn what words look like."""
