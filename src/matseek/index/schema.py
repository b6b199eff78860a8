"""The index's tables. Any change here needs a new `FORMAT_VERSION`."""

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"mtsk")
VECTOR_TYPE = "<f2"

# Paths and keys are blobs because a file name need not be valid Unicode, which SQLite's text must be.
SCHEMA = f"""
PRAGMA page_size = 16384;
BEGIN IMMEDIATE;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};

-- One row, drawn anew by every change: a reader's cached vectors are good while it stays the same.
CREATE TABLE revision (token BLOB NOT NULL);
INSERT INTO revision VALUES (randomblob(16));

CREATE TABLE roots (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL,
    from_library BLOB -- the same place, relative to the library's folder; NULL on another Windows drive
);

CREATE TABLE materials (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    stem TEXT NOT NULL, -- the folded name that its files gave it, which others may share

    -- From the model.
    model TEXT NOT NULL,
    class TEXT NOT NULL,
    reading TEXT NOT NULL, -- JSON
    embedded_override TEXT, -- the `normal_override` that the vector was made with

    -- From the user. Indexing leaves it alone.
    normal_override TEXT,

    -- From the scan; NULL in a catalogue.
    root INTEGER REFERENCES roots ON DELETE CASCADE,
    key BLOB,
    anchor BLOB, -- the colour map's file, whose presence means "online"
    texture_set TEXT, -- JSON
    signature TEXT, -- of names, sizes and times
    digest TEXT, -- of contents
    held INTEGER NOT NULL DEFAULT 0, -- went missing in a way that did not look like deletion

    listing TEXT, -- JSON: source, link and tags; only in a catalogue

    -- For filters. Resolution is the longer side; the catalogue's vendors offer at least 4K.
    source TEXT AS (coalesce(json_extract(listing, '$.source'), 'library')) STORED,
    resolution INTEGER AS (iif(
        listing IS NULL,
        max(
            json_extract(reading, '$.resolution[0]'),
            json_extract(reading, '$.resolution[1]'),
            ifnull(json_extract(texture_set, '$.finer_side'), 0)
        ),
        4096
    )) STORED,
    UNIQUE (root, key)
);
-- Browsing and filtering read this alone, and not the table's long rows.
CREATE INDEX materials_by_facets ON materials (folded_name, class, source, resolution);
CREATE INDEX materials_by_stem ON materials (stem);
CREATE INDEX materials_by_model ON materials (model);
CREATE INDEX materials_by_digest ON materials (digest);

CREATE TABLE vectors (id INTEGER PRIMARY KEY REFERENCES materials ON DELETE CASCADE, vector BLOB NOT NULL);
CREATE TABLE thumbnails (id INTEGER PRIMARY KEY REFERENCES materials ON DELETE CASCADE, webp BLOB NOT NULL);

-- A row for each material, by its id. Its folders within the root count as tags.
CREATE VIRTUAL TABLE words USING fts5(name, tags, tokenize = 'porter unicode61', detail = column);
CREATE TRIGGER words_follow_tags AFTER UPDATE OF texture_set, listing ON materials BEGIN
    UPDATE words SET tags = (
        SELECT group_concat(value, ' ') FROM json_each(coalesce(new.listing, new.texture_set), '$.tags')
    ) WHERE rowid = new.id;
END;
CREATE TRIGGER words_follow_deletion AFTER DELETE ON materials BEGIN
    DELETE FROM words WHERE rowid = old.id;
END;
COMMIT;
"""


def pack(path: str) -> bytes:
    return path.encode("utf-8", "surrogatepass")


def unpack(stored: bytes) -> str:
    return stored.decode("utf-8", "surrogatepass")
