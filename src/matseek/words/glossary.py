"""Trade words that the training materials' tags do not teach, in words that they do. Model-written."""

_MEANINGS = {
    "yellow metal": "gold golden brass gilded",
    "orange metal": "copper",
    "brown metal": "bronze",
    "grey metal": "chrome silver aluminium aluminum nickel titanium zinc pewter galvanised galvanized",
    "wood floor": "parquet hardwood floorboards",
    "light wood": "birch maple beech",
    "dark wood": "mahogany ebony wenge rosewood",
    "brown woven": "rattan wicker",
    "beige woven": "burlap jute hessian sisal",
    "blue fabric": "denim jeans",
    "soft leather": "suede nubuck",
    "brick wall": "brickwork",
    "cobblestone": "cobbles setts",
    "blue green": "teal turquoise cyan",
    "dark blue": "navy indigo",
    "dark red": "maroon burgundy",
    "dark grey": "charcoal anthracite",
    "light beige": "cream ivory",
}
GLOSSARY = {word: meaning.split() for meaning, words in _MEANINGS.items() for word in words.split()}
