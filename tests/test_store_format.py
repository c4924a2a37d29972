"""Stores that releases have written, and docs/store.md implemented again from its text."""

import json
import shutil
import struct
from hashlib import sha256
from pathlib import Path

import pyarrow as pa
import pytest

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("release-*"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def released(pw, request):
    shutil.copytree(request.param, pw.folder, dirs_exist_ok=True)
    return pw


def holds(actual, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        return all(key in actual and holds(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list) and isinstance(actual, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


def test_a_released_store_gives_the_answers_that_it_gave(released):
    assert released("verify").status == 0
    answers = (released.folder / "answers.jsonl").read_text().splitlines()
    assert len(answers) > 100
    for answer in map(json.loads, answers):
        report = released.json(*answer["command"]).json
        assert holds(report, answer["report"]), (answer, report)


def test_a_released_store_takes_new_scans_and_prunes(released):
    assert released("scan").status == released("check", "--against", "new").status == 0
    assert released("tag", "--delete", "old").status == 0
    assert len(released.json("prune", "--keep-tagged").json["removed"]) == 33
    assert released("verify").status == 0


def sealed(path):
    text = path.read_bytes()
    before, _, seal = text.rpartition(b',"sha256":"')
    assert seal == sha256(before).hexdigest().encode() + b'"}\n'
    return json.loads(text)


def named(folder, digest, extension):
    content = (folder / digest[:2] / (digest + extension)).read_bytes()
    assert sha256(content).hexdigest() == digest
    return content


def row_hashes(store, manifest):
    """Each row's key hash and row hash."""
    for segment in manifest["retained"]["hashes"]:
        content = named(store / "objects", segment["sha256"], ".hashes")
        magic, version, size = struct.unpack_from("<8sII", content)
        assert (magic, version, len(content)) == (b"PWHASHES", 1, 16 + size * segment["rows"])
        for at in range(16, len(content), size):
            entry = content[at : at + size]
            yield int.from_bytes(entry[:16], "little"), int.from_bytes(entry[-16:], "little")


def sketch(hashes, size):
    width = 31 * size // 4096
    cells = [(0, 0, 0, 0)] * (4 * width)
    for key, row in hashes:
        high, low = divmod(row, 2**64)
        product = (low % 2**32 + 2**32 * (high % 2**32)) * 0x9E3779B97F4A7C15
        x = product % 2**64 ^ product >> 64
        for part in range(4):
            place = part * width + (x >> 16 * part) % 2**16 * width // 2**16
            added = low, high, key, 1 + 2**32 * x
            cells[place] = tuple((a + b) % 2**64 for a, b in zip(cells[place], added, strict=True))
    bitmap = sum(any(cell) << n for n, cell in enumerate(cells))
    return (
        struct.pack("<8sII", b"PWSKETCH", 1, width)
        + bitmap.to_bytes((len(cells) + 7) // 8, "little")
        + b"".join(struct.pack("<4Q", *cell) for cell in cells if any(cell))
    )


@pytest.mark.parametrize("tag", ["old", "now"])
def test_the_page_suffices_to_read_a_store(released, tag):
    released("scan", "--tag", "now")
    store = released.folder / "store"
    ids = sealed(store / f"tags/{tag}.json")["snapshots"]
    scans = [sealed(path)["snapshots"] for path in store.glob("scans/*.json")]
    assert ids.items() <= {entry for scan in scans for entry in scan.items()}
    manifests = {name: json.loads(named(store / "snapshots", ids[name], ".json")) for name in ids}
    for name in (name for name in ids if name.endswith("_value")):
        manifest = manifests[name]
        hashes = list(row_hashes(store, manifest))
        assert sum(row for _, row in hashes) % 2**128 == int(manifest["digest"]["sum"], 16)
        values = [
            named(store / "objects", s["sha256"], ".arrow") for s in manifest["retained"]["values"]
        ]
        tables = [pa.ipc.open_file(content).read_all() for content in values]
        assert sum(map(len, tables)) == len(hashes) == manifest["digest"]["rows"]

        retained = manifests[name.replace("_value", "_dataset")]["retained"]
        expected = sketch(hashes, retained["sketch_bytes"])
        assert named(store / "objects", retained["sketch"]["sha256"], ".sketch") == expected
        released("export", ids[name], "out")
        exported = (released.folder / "out").read_bytes()
        magic, version, length, snapshot = struct.unpack_from("<8sII64s", exported)
        assert (magic, version, snapshot.decode()) == (b"PWEXPORT", 1, ids[name])
        assert json.loads(exported[80 : 80 + length])["digest"] == manifest["digest"]
        assert exported[80 + length :] == expected + sha256(exported[:-64]).hexdigest().encode()
