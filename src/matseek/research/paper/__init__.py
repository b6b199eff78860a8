"""The MaRI paper's recipe, baselines and ablations. Needs the `paper` extra."""
