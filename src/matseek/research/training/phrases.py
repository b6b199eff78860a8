"""What the teacher is asked to look for: things that are made of each class of material."""

_THINGS = {
    "ceramic": "ceramic tiles, a tiled floor, porcelain, glazed pottery, terracotta, a mosaic",
    "fabric": (
        "fabric, woven cloth, knitted wool, patterned textile, folds of silk, denim, carpet, cotton clothes, "
        "a fabric sofa, a cushion, bedding, curtains, a plush toy, embroidery"
    ),
    "ground": "soil, sand, mud, gravel, snow, a forest floor",
    "leather": (
        "leather, leather grain, stitched leather, suede, a leather sofa, a leather bag, leather shoes, "
        "a leather jacket, a leather belt"
    ),
    "metal": (
        "metal, brushed steel, shiny chrome, rusty iron, brass, gold, copper, sheet metal, a metal tool, "
        "metal machine parts, a bronze ornament, silverware, painted metal"
    ),
    "other": "food, a road sign, an office facade, a solar panel",
    "paper": "paper, cardboard, wallpaper, crumpled paper",
    "plant": "grass, leaves, foliage, moss, a tree, flowers",
    "plastic": (
        "plastic, glossy plastic, colourful plastic, a plastic toy, a plastic container, a plastic chair, "
        "plastic wrapping, a plastic gadget, a plastic bottle"
    ),
    "rubber": "rubber, a tyre tread, a rubber mat",
    "stone": (
        "stone, rock, a stone wall, a brick wall, concrete, plaster, marble, granite, paving stones, "
        "asphalt, pebbles, carved stone, a stone building"
    ),
    "wood": (
        "wood, wood grain, wooden planks, a wooden floor, tree bark, weathered wood, wooden furniture, "
        "carved wood, logs, a wooden object"
    ),
}
PHRASES = {name: things.split(", ") for name, things in _THINGS.items()}
