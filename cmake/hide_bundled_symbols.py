"""Hides what a copy of libparquet exports beside Parquet: hide_bundled_symbols.py LIBRARY

The wheel's library has its own simdjson and OpenSSL inside, and exports them. They would take the
place of ours, or ours of theirs, and the versions are not compatible.
"""

import struct
import sys
from pathlib import Path

SHT_DYNSYM = 11
STV_HIDDEN = 2
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")


def hide(elf: bytearray) -> None:
    if elf[:6] != b"\x7fELF\x02\x01":
        sys.exit("expected a 64-bit little-endian ELF file")
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    (count,) = struct.unpack_from("<H", elf, 0x3C)
    sections = [SECTION.unpack_from(elf, table + i * SECTION.size) for i in range(count)]
    _, _, _, _, first, size, link, *_ = next(s for s in sections if s[1] == SHT_DYNSYM)
    strings = sections[link][4]
    for at in range(first, first + size, SYMBOL.size):
        offset, _, _, defined_in, _, _ = SYMBOL.unpack_from(elf, at)
        name = elf[strings + offset : elf.index(0, strings + offset)]
        if defined_in and b"parquet" not in name and b"arrow" not in name:
            elf[at + 5] = STV_HIDDEN


if __name__ == "__main__":
    library = Path(sys.argv[1])
    content = bytearray(library.read_bytes())
    hide(content)
    library.write_bytes(content)
