"""The rows of the tables, with the figures that the paper (arXiv 2503.08111) gives for them."""

VIT, DINO, CLIP, MARI, PRODUCT = "ViT", "DINOv2", "CLIP", "MaRI", "matseek"
TREE, MAPA = "Make-it-Real", "MaPa"
QUARTER, HALF = "25% of the data", "50% of the data"
SYNTHETIC, REAL = "Synthetic pairs only", "Real pairs only"
SHARED, TRIPLET = "One shared encoder", "Triplet loss"
LAST_INFONCE, LAST_TRIPLET = "Last block, InfoNCE", "Last block, triplet loss"
ALL_INFONCE, ALL_TRIPLET = "All parameters, InfoNCE", "All parameters, triplet loss"

# Trained T1I, T5I, T1C and T3IoU, then unseen T1I and T5I; all in per cent.
MAIN = {
    VIT: (3.5, 12.0, 16.0, 41, 16.5, 56.0),
    DINO: (7.5, 28.0, 69.0, 67, 31.0, 62.5),
    CLIP: (2.0, 11.0, 36.5, 47, 14.0, 29.5),
    TREE: (8.5, 16.0, 76.5, 60, 42.5, 75.0),
    MAPA: (2.5, 17.5, 80.0, 80, 19.5, 69.0),
    MARI: (26.0, 90.0, 81.5, 77, 54.0, 89.0),
}
# Trained and unseen T5I.
ABLATIONS = {
    MARI: (90.0, 89.0),
    HALF: (63.5, 85.5),
    QUARTER: (55.5, 83.5),
    SYNTHETIC: (62.0, 78.0),
    REAL: (27.5, 63.5),
    SHARED: (61.0, 85.5),
    TRIPLET: (31.5, 71.5),
}
PARAMETERS = {
    LAST_INFONCE: ABLATIONS[MARI],
    LAST_TRIPLET: ABLATIONS[TRIPLET],
    ALL_INFONCE: (42.5, 67.0),
    ALL_TRIPLET: (21.0, 52.5),
}
TOP5 = {name: (row[1], row[5]) for name, row in MAIN.items()} | ABLATIONS | PARAMETERS

# The paper finds the first of each pair better than the second.
FINDINGS = (
    *((MARI, baseline) for baseline in (VIT, DINO, CLIP, TREE, MAPA)),
    *((DINO, VIT), (DINO, CLIP), (MAPA, CLIP), (TREE, CLIP)),
    *((MARI, HALF), (HALF, QUARTER), (MARI, SYNTHETIC), (SYNTHETIC, REAL), (MARI, SHARED), (MARI, TRIPLET)),
    *((LAST_INFONCE, ALL_INFONCE), (LAST_TRIPLET, ALL_TRIPLET), (ALL_INFONCE, ALL_TRIPLET)),
)
