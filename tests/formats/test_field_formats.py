"""ARFF, NEXUS, FASTA and formal contexts."""

import pytest
from tables import words

import optteach as ot

ARFF = """% fungi
@RELATION fungi
@attribute\t'cap colour' {red, red/brown, NA}
@attribute gills{-1,0,2}
@attribute rings integer
@attribute class {edible, deadly}
@data
red, -1, 1, edible
% a remark
red/brown, 0, 1.5, deadly
NA, 2, ?, deadly
{1 2, 2 1, 3 deadly}
"""
NEXUS = """#NEXUS
[a comment; with FORMAT TRANSPOSE in it]
BEGIN DATA; DIMENSIONS NTAX=3 NCHAR=4;
FORMAT DATATYPE=STANDARD SYMBOLS="012" MISSING=? GAP=- INTERLEAVE;
MATRIX
A_alba    0{01}
'B bruna' 1(1,2)
cana      ?2

A_alba    -2
'B bruna' 02
cana      1{0 1}
;
END;
"""
CXT = "B\n\n3\n2\n\nowl\n7\nbat\nflies\nclass\nX.\n..\nxX\n"


def test_arff(read):
    with pytest.raises(ot.InputError, match="the answer"):
        read(ARFF, ".arff")
    with pytest.raises(ot.InputError, match=r"data row 3, column 3 .*--missing"):
        read(ARFF, ".arff", group="class")
    cls = read(ARFF, ".arff", group="class", missing="unknown")
    assert cls.labels.tolist() == [["red", -1, 1], ["red/brown", 0, 1.5], ["NA", 2, None], ["red", 2, 1]]
    assert (cls.examples[0], cls.groups[0], cls.overlaps) == ("cap colour", "edible", {})


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_nexus(read, end):
    cls = read(NEXUS.replace("\n", end), ".nex")
    either = ot.Either
    assert cls.labels.tolist() == [[0, either(0, 1), None, 2], [1, either(1, 2), 0, 2], [None, 2, 1, either(0, 1)]]
    assert (cls.names, cls.examples, cls.word("cana", "3")) == (("A_alba", "B bruna", "cana"), tuple("1234"), "1")
    assert read(NEXUS, ".nex", ignore="2-3").examples == ("1", "4")


def test_fasta(read):
    cls = read(">a one\nAC\nRn-\n>b\nacgua\n>b\nTCYTA\n", ".fa")
    assert cls.names == ("a one", "b", "b (2)")
    assert [cls.disagreement("a one", "b"), cls.disagreement("a one", "b (2)")] == [0, 0b101]
    assert read(">a\nA-\n>b\nAC\n", ".fa", missing="value").disagreement("a", "b") == 0b10
    protein = read(">a\nMENRXB\n>b\nMEDAKD\n", ".fasta")
    assert "amino acids" in protein.reading and protein.disagreement("a", "b") == 0b1100


@pytest.mark.parametrize("content", [CXT, CXT.replace("B\n\n", "B\nbeasts\n"), CXT.replace("B\n\n", "B\n2024\n")])
def test_formal_contexts(read, content):
    cls = read(content, ".cxt")
    assert (cls.examples, words(cls)) == (
        ("flies", "class"),
        {"owl": ["yes", "no"], "7": ["no"] * 2, "bat": ["yes"] * 2},
    )


@pytest.mark.parametrize(
    ("content", "suffix", "message"),
    [
        (ARFF.replace("red, -1", "pink, -1"), ".arff", "pink.*line 8"),
        (NEXUS.replace("INTERLEAVE", "TRANSPOSE"), ".nex", "TRANSPOSE is not read"),
        (NEXUS.replace("-2", "-"), ".nex", "NEXUS|NCHAR"),
        (NEXUS.replace("NTAX=3", "NTAX=4"), ".nex", "NTAX is 4"),
        ("#NEXUS\nbegin data; dimensions ntax=2 nchar=2; matrix\nt 01\nt 10\n;end;", ".nex", "a taxon twice"),
        ("#NEXUS\n", ".nex", "0 matrices"),
        (">a\nACGT\n>b\nACG\n", ".fa", "'b' has 3 characters.*align"),
        (">a\nACGT\n>b\nAC.T\n", ".fa", r"position 3 of 'b' is '\.'"),
        (CXT.replace("xX", "x"), ".cxt", "line 13"),
        (CXT.replace("bat\n", ""), ".cxt", "do not fit"),
        *(
            (content, ".txt", f"--format {format}")
            for format, content in {
                "arff": ARFF,
                "nexus": NEXUS,
                "cxt": CXT,
                "fasta": ">a\nACGT\n>b\nACGA\n",
                "pace": "c x\np ds 2 1\n1 2\n",
            }.items()
        ),
    ],
)
def test_faults_in_other_formats_are_named(read, content, suffix, message):
    with pytest.raises(ot.InputError, match=message):
        read(content, suffix)


@pytest.mark.parametrize(
    "labels",
    [
        "CHARSTATELABELS 1 'cap; or, not' / flat round, 2 gills / _ free 'a/b' [note], 4 ring;",
        "charlabels [1] 'cap; or, not' gills _ ring; statelabels 1 flat round, 2 _ free 'a/b', ;",
    ],
)
def test_nexus_labels(read, labels):
    cls = read(NEXUS.replace("MATRIX", labels + "\nMATRIX"), ".nex")
    assert cls.examples == ("cap; or, not", "gills", "3", "ring")
    assert words(cls)["B bruna"] == ["round (1)", "free (1) or a/b (2)", "0", "2"]
    assert cls.word("A_alba", "gills") == "0 or free (1)"
    assert cls.labels.tolist() == read(NEXUS, ".nex").labels.tolist()
