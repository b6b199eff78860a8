"""The sizes past which input is refused."""

MAX_PIXELS = 16384 * 16384
MAX_SIDE = 65536
MAX_DECODING_BYTES = 1650 * 2**20  # for files that can only be decoded whole
MAX_DEPTH = 32  # folders below the root
MAX_ARCHIVE_BYTES = 16 * 2**30
MAX_ARCHIVE_LISTING_BYTES = 4 * 2**20  # about 40,000 members
MAX_MEMBER_BYTES = 2 * 2**30
MAX_SIDECAR_BYTES = 4 * 2**20
