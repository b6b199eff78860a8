"""The MaRI paper's recipe, baselines and ablations."""
