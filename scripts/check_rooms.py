"""Checks that each folder of src/ includes only those before it, and that the pure ones are pure.

Purity is read from the compiled libraries, so no macro or indirect include can hide a call.

usage: check_rooms.py SOURCE_DIRECTORY BUILD_DIRECTORY
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PURE_ROOMS = ["base", "mq", "store", "qmgr", "cluster", "admin", "wire"]
ROOMS = [*PURE_ROOMS, "shared", "server", "client", "carry", "web", "cli"]

# What a pure room may call outside the project: no I/O, clock, randomness or threads.
PURE_FUNCTIONS = re.compile(
    r"""
    (m|c|re)alloc | free | qsort(_r)? | bsearch | l{0,2}abs
    | mem(chr|rchr|cmp|cpy|pcpy|mem|move|set) | explicit_bzero | stpcpy
    | str(n?len|n?cmp|n?casecmp|n?cpy|n?dup|r?chr|chrnul|c?spn|pbrk|str|casestr|sep|tok_r)
    | strtou?ll? | strtod | strerror | v?snprintf | v?asprintf | sscanf
    | to(lower|upper) | ctype_(b|tolower|toupper)_loc | errno_location
    | gmtime_r | timegm | strftime | inet_(pton|ntop) | iconv(_open|_close)?
    | crc32_iscsi | crypto_(shorthash|generichash)\w* | sodium_mem(cmp|zero)
    | stack_chk_(fail|guard) | GLOBAL_OFFSET_TABLE_ | (popcount|u?div|u?mod)[dt]i[23]
    """,
    re.VERBOSE,
)
# The one exception: a broken invariant is printed, and ends the process.
ABORTING_OBJECT = "libcovey_base.a:check.c.o"


class Symbol(NamedTuple):
    place: str
    name: str
    section: str


def include_faults(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        room = path.relative_to(source).parts[0]
        if room not in ROOMS:
            yield f"{path}: {room} is not one of the rooms"
            continue
        allowed = ROOMS[: ROOMS.index(room) + 1]
        for number, line in enumerate(path.read_text().splitlines(), 1):
            include = re.match(r'\s*#\s*include\s*(["<])([^">]+)', line)
            if not include:
                continue
            parts = include[2].split("/")
            ours = include[1] == '"' or parts[0] in ROOMS
            if ours and (parts[0] not in allowed or ".." in parts):
                yield f"{path}:{number}: {room} may not include {include[2]}"


def symbols(library: Path) -> Iterator[Symbol]:
    command = ["nm", "--format=sysv", "--print-file-name", library.name]
    listing = subprocess.check_output(command, cwd=library.parent, text=True)
    for line in listing.splitlines():
        columns = [column.strip() for column in line.split("|")]
        if len(columns) > 1:
            place, _, name = columns[0].rpartition(":")
            yield Symbol(place, name, columns[-1])


def is_pure_function(name: str) -> bool:
    # glibc spells some functions __isoc23_strtol or __memcpy_chk.
    return bool(PURE_FUNCTIONS.fullmatch(re.sub(r"^_+(isoc\d+_)?|_chk$", "", name)))


def is_writable(section: str) -> bool:
    return bool(re.match(r"\.t?(bss|data)(?!\.rel\.ro)|\*COM\*", section))


def purity_faults(build: Path) -> Iterator[str]:
    defined: set[str] = set()
    for room in PURE_ROOMS:
        found = list(symbols(build / f"libcovey_{room}.a"))
        defined |= {symbol.name for symbol in found if symbol.section != "*UND*"}
        for place, name, section in found:
            if is_writable(section):
                yield f"{place}: {name} is global mutable state"
            elif name not in defined and not is_pure_function(name) and place != ABORTING_OBJECT:
                yield f"{place}: {name} is in no earlier room, and is not known to be pure"


def main() -> int:
    source, build = map(Path, sys.argv[1:])
    faults = [*include_faults(source), *purity_faults(build)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
