"""Libraries with a folder for each kind of map: `Albedo/oak.png` and `Normal/oak.png` are one set."""

from collections import defaultdict
from dataclasses import replace

from matseek.materials import rules
from matseek.materials.file_names import FileName, Parse, fold
from matseek.materials.files import File
from matseek.materials.folder_names import Folder

Places = dict[Folder, list[tuple[File, FileName]]]


def join_role_folders(places: Places) -> None:
    """Move each such set up into the parent of its folders, its files named by their folder's word."""
    siblings: defaultdict[Folder, dict[Folder, str]] = defaultdict(dict)
    for home in places:
        if home and (word := fold(home[-1]).replace("_", "")) in rules.WORDS:
            siblings[home[:-1]][home] = word
    for parent, words in siblings.items():
        colors: set[str] = set()
        others: set[str] = set()
        for home, word in words.items():
            stems = colors if "color" in rules.WORDS[word].roles else others
            stems.update(fold(_parse(name, word).stem) for _, name in places[home])
        shared = (colors & others) - {""}
        for home, word in words.items():
            staying = []
            for file, name in places[home]:
                parse = _parse(name, word)
                if fold(parse.stem) in shared and not _names_another_role(name, word):
                    places.setdefault(parent, []).append((file, replace(name, parses=(parse,))))
                else:
                    staying.append((file, name))
            places[home] = staying


def _parse(name: FileName, folder_word: str) -> Parse:
    roles = rules.WORDS[folder_word].roles
    own = (p for p in name.parses if p.word in rules.WORDS and rules.WORDS[p.word].roles == roles)
    parse = next((p for p in own if not p.tail), None)
    return parse._replace(sure=True) if parse else Parse(name.whole, folder_word, "", True)


def _names_another_role(name: FileName, folder_word: str) -> bool:
    """`Metal/normal.jpg` belongs to a material called Metal."""
    return _parse(name, folder_word).stem == name.whole and any(p.sure and not p.tail for p in name.parses)
