import gzip
import itertools
import math
import random
import tracemalloc

import numpy as np
import pytest

from evotell.problems import TSPLIBError, read_tsplib
from evotell.problems.tsplib import file

SQUARE = """NAME : square
COMMENT : Four corners
TYPE : TSP
DIMENSION : 4
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
1 0 0
2 30 0
3 30 40
4 0 40
EOF
"""
LISTED = """DIMENSION: 3
EDGE_WEIGHT_TYPE: EXPLICIT
EDGE_WEIGHT_FORMAT: FULL_MATRIX
EDGE_WEIGHT_SECTION
0 1 2
1 0 4
2 4 0
DISPLAY_DATA_SECTION
1 5 5
2 6 6
3 7 5
"""


@pytest.fixture
def read(tmp_path):
    def from_text(text):
        path = tmp_path / "given.tsp"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_tsplib(path)

    return from_text


@pytest.mark.parametrize(
    ("metric", "first", "second", "distance"),
    [
        ("EUC_2D", "0 0", "1.5 2", 3),
        ("EUC_2D", "0 0", "1 1", 1),
        ("CEIL_2D", "0 0", "1 1", 2),
        ("CEIL_2D", "0 0", "3 4", 5),
        ("ATT", "0 0", "30 10", 10),
        ("ATT", "0 0", "30 11", 11),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
        ("MAN_2D", "0 0", "-1.25 1.25", 3),
        ("MAN_3D", "0 0 0", "1 2 3", 6),
        ("MAX_2D", "0 0", "-2.5 1", 3),
        ("MAX_3D", "0 0 0", "1 2 3", 3),
        # 50 minutes to each side of the equator: degrees are cut towards 0, and not rounded.
        ("GEO", "-0.50 0", "0.50 0", math.floor(6378.388 * 3.141592 / 180 * 100 / 60 + 1)),
        # With the true π, this would be 5,621.
        ("GEO", "0 0", "0 50.29", 5620),
    ],
)
def test_each_metric_rounds_as_the_format_says(read, metric, first, second, distance):
    text = f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {metric}\nNODE_COORD_SECTION\n1 {first}\n2 {second}"
    assert read(text)([0, 1]) == 2 * distance


@pytest.mark.parametrize("order", ["ROW", "COL"])
@pytest.mark.parametrize("diagonal", ["", "DIAG_"])
@pytest.mark.parametrize("side", ["UPPER", "LOWER"])
def test_each_triangle_gives_the_same_matrix(read, side, diagonal, order):
    matrix = np.triu(2 ** np.arange(25).reshape(5, 5), 1)
    matrix += matrix.T
    cells = [(a, b) if order == "ROW" else (b, a) for a in range(5) for b in range(5)]
    listed = [(i, j) for i, j in cells if (diagonal if i == j else (i < j) == (side == "UPPER"))]
    problem = read(
        f"DIMENSION: 5\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {side}_{diagonal}{order}\n"
        f"EDGE_WEIGHT_SECTION\n{' '.join(str(matrix[cell]) for cell in listed)}"
    )
    tours = np.array(list(itertools.permutations(range(5))))
    assert problem(tours).tolist() == matrix[tours, np.roll(tours, 1, axis=1)].sum(1).tolist()


def test_display_data_is_kept_for_drawing_only(read):
    problem = read(LISTED)
    assert (problem.name, problem([0, 1, 2])) == ("given", 7)
    assert problem.coordinates.tolist() == [[5, 5], [6, 6], [7, 5]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + SQUARE,
        SQUARE.replace("\n", "\r\n"),
        SQUARE.replace("\n", "\r"),
        SQUARE.replace("\n", "  \n\n "),
        SQUARE.replace(" ", "\t"),
        SQUARE.replace(" ", "\N{NO-BREAK SPACE}"),
        SQUARE.replace(" : ", ":"),
        SQUARE.replace("SECTION", "SECTION :"),
        SQUARE.lower(),
        SQUARE.removesuffix("\nEOF\n"),
        SQUARE.replace("TSP", "TSP (a remark)").replace("square", "square.tsp"),
        SQUARE.replace("Four", "Grötschel\nCOMMENT: again").encode("latin-1"),
        SQUARE.replace("2 30 0\n3 30 40", "003 3.0e+01 +40.\n2 30 0"),
    ],
)
def test_files_as_people_save_them_read_alike(read, text):
    problem = read(text)
    assert problem.name == "square"
    assert problem([[0, 1, 2, 3], [0, 2, 1, 3]]).tolist() == [140, 180]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1: .* without a line for EDGE_WEIGHT_TYPE"),
        (SQUARE.replace("TSP", "ATSP"), "line 3: TYPE 'ATSP' is not supported"),
        (SQUARE.replace("EUC_2D", "XRAY1"), "line 5: EDGE_WEIGHT_TYPE 'XRAY1'"),
        (SQUARE.replace("EOF", "FIXED_EDGES_SECTION\n1 3\n-1"), "line 11: FIXED_EDGES_SECTION"),
        (SQUARE.replace("EOF", "DEPOT_SECTION"), "line 11: DEPOT_SECTION is not a keyword"),
        (SQUARE.replace("EOF", "EDGE_WEIGHT_SECTION"), "line 11: distances are listed"),
        (SQUARE.replace("EOF", "DIMENSION: 3"), "line 11: DIMENSION is given twice"),
        (SQUARE + SQUARE, "line 12: there is more after EOF"),
        (SQUARE.replace(": 4", ": 5"), "line 10: DIMENSION is 5, but .* has 4"),
        (SQUARE.replace(": 4", ": 3"), "line 10: DIMENSION is 3, but .* has 4"),
        (SQUARE.replace(": 4", ": 0"), "line 4: DIMENSION must be from 1"),
        (SQUARE.replace(": 4", ": " + "9" * 5000), "line 4: DIMENSION must be from 1 to 1,000,000"),
        (SQUARE.replace("2 30 0", "2 30"), "line 8: .* 2 coordinates, got 2 numbers"),
        (SQUARE.replace("2 30 0", "2 30,5 0"), "line 8: expected numbers such as 12.5"),
        (SQUARE.replace("2 30 0", "2 30-1"), "line 8: expected numbers"),
        (SQUARE.replace("2 30 0", "2 nan 0"), "line 8: numbers must be finite"),
        (SQUARE.replace("2 30 0", "2 1e300 0"), "line 8: .* at most 1e15"),
        (SQUARE.replace("3 30 40", "2 30 40"), "line 9: .* each once, but here is 2"),
        (SQUARE.replace("1 0 0", "0 0 0"), "line 7: cities are numbered from 1"),
        (SQUARE.replace("NODE_COORD_SECTION\n", ""), "line 6: expected a keyword or a section"),
        (SQUARE.encode("utf-16"), "line 1: .* save it as UTF-8"),
        (gzip.compress(SQUARE.encode(), mtime=0), "line 1: .* unpack it"),
        (LISTED.replace("1 0 4", "1 0 5"), "line 6: the distance from city 2 to 3 differs"),
        (LISTED.replace("2 4 0", "2 4"), "line 7: .* takes 9 numbers, but there are 8"),
        (LISTED.replace(": 3", ": 5001"), "line 1: DIMENSION must be from 1 to 5,000"),
    ],
    ids=lambda value: ascii(value)[-30:],
)
def test_a_refusal_names_the_line_and_the_cause(read, text, message):
    with pytest.raises(TSPLIBError, match=rf"given\.tsp, {message}"):
        read(text)


@pytest.mark.parametrize(("limit", "value"), [("MAX_CHARACTERS", 50), ("MAX_LINES", 8)])
def test_reading_ends_at_the_limits(read, monkeypatch, limit, value):
    monkeypatch.setattr(file, limit, value)
    with pytest.raises(TSPLIBError, match="past the limit"):
        read(SQUARE)


@pytest.mark.parametrize(
    "text", [SQUARE.replace(": 4", ": 1000000"), LISTED.replace(": 3", ": 5000")], ids=len
)
def test_a_declared_size_takes_no_memory(read, text):
    tracemalloc.start()
    try:
        with pytest.raises(TSPLIBError):
            read(text)
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


def mangled(rng):
    words = rng.choice([SQUARE, LISTED]).replace("\n", " \n ").split(" ")
    spare = [*words, *file._SECTIONS, "GEO", "ATT", "EUC_3D", "UPPER_ROW", "", "-1", "1e15"]
    spare += ["-1e15", "1e-320", "1e999", "inf", "0x10", "1_0", "٣", "\x1c", "\f", "1.5", "-", "."]
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words))
        words[at : at + rng.randint(0, 2)] = [rng.choice(spare)]
    text = bytearray(" ".join(words).encode())
    if rng.random() < 0.2:
        text[rng.randrange(len(text))] = rng.randrange(256)
    return bytes(text[: rng.randrange(len(text))] if rng.random() < 0.1 else text)


def test_mangled_files_give_a_problem_or_a_refusal(read):
    rng, accepted = random.Random(0), 0
    for _ in range(1500):
        try:
            problem = read(mangled(rng))
        except TSPLIBError:
            continue
        assert math.isfinite(problem(range(problem.space.dim)))
        accepted += 1
    assert 50 < accepted < 1000
