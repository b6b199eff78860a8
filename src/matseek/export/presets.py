"""The images that each format gets, by the word that ends their names."""

from collections.abc import Collection

from matseek.export.maps import Recipe

WORDS = {
    "color": "BaseColor",
    "normal": "NormalGL",
    "roughness": "Roughness",
    "metalness": "Metalness",
    "height": "Height",
    "occlusion": "Occlusion",
    "opacity": "Opacity",
    "emission": "Emission",
}
ORM = Recipe(("occlusion", "roughness", "metalness"))


def separate(roles: Collection[str], *, only: Collection[str] = WORDS) -> dict[str, Recipe]:
    return {WORDS[role]: Recipe((role,)) for role in roles if role in only}


def materialx(roles: Collection[str]) -> dict[str, Recipe]:
    return separate(roles, only=WORDS.keys() - {"occlusion"})  # neither shader takes it


def gltf(roles: Collection[str]) -> dict[str, Recipe]:
    recipes = _color_with_alpha(roles) | separate(roles, only=["emission"])
    # Named apart, so that they can share a folder with another format's 16-bit colours.
    recipes = {f"{word}_8bit": recipe._replace(most_bits=8) for word, recipe in recipes.items()}
    packed = {"ORM": ORM} if set(ORM.roles) & set(roles) else {}
    return recipes | separate(roles, only=["normal"]) | packed


def unreal(roles: Collection[str]) -> dict[str, Recipe]:
    normal = {"NormalDX": Recipe(("normal",), inverted="normal")} if "normal" in roles else {}
    return _color_with_alpha(roles) | normal | {"ORM": ORM} | separate(roles, only=["height", "emission"])


def unity(roles: Collection[str]) -> dict[str, Recipe]:
    mask = Recipe(("metalness", "occlusion", "nothing", "roughness"), inverted="roughness")
    rest = separate(roles, only=["normal", "height", "emission"])
    return _color_with_alpha(roles) | {"MaskMap": mask} | rest


def _color_with_alpha(roles: Collection[str]) -> dict[str, Recipe]:
    if "opacity" in roles:
        return {"BaseColorAlpha": Recipe(("color", "opacity"))}
    return separate(["color"])
