import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hedgerow.files import sources
from hedgerow.files.fasta import to_fasta
from hedgerow.files.genomes import read_features
from hedgerow.files.reading import Reading
from hedgerow.messages import InputError
from tests.genomes.presence_files import fasta_text, other_strand


def found(paths, features):
    genomes = read_features(paths, features, Reading())
    return dict(zip(genomes.samples, genomes.data.matrix.tolist(), strict=True))


@given(
    contigs=st.lists(st.text("AT", min_size=1, max_size=60), min_size=1, max_size=4),
    features=st.lists(st.text("AT", min_size=5, max_size=8), min_size=1, max_size=6),
    width=st.integers(1, 70),
    piece=st.integers(1, 50),
)
def test_the_search_agrees_with_a_plain_one(tmp_path_factory, contigs, features, width, piece):
    path = tmp_path_factory.getbasetemp() / "genome.fa"
    path.write_text(fasta_text(contigs, width))
    expected = [any(one in contig or one in other_strand(contig) for contig in contigs) for one in features]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources, "_BLOCK_BYTES", piece)
        assert found([path], features) == {"genome": expected}


@pytest.mark.parametrize(
    ("content", "present"),
    [
        (b">c\nttaacc\r\ngGTAtt\r\n", True),
        (b"\n>c\nAATACCGGTTAA", True),
        (gzip.compress(b">c\nAACCGGTA\n"), True),
        (b">empty\n>c\nAACC \n\nGGTA\n", True),
        (b">c\nAACC\n>d\nGGTA\n", False),
        (b">AACCGGTA\nTTTT\n", False),
        (b">c\nAACCNGGTA\n", False),
        (b">c\nATGGCCAA\n", False),
    ],
)
def test_assemblies_as_people_save_them(tmp_path, content, present):
    (tmp_path / "007.1.txt.gz").write_bytes(content)
    assert found([tmp_path / "007.1.txt.gz"], ["AACCGGTA"]) == {"007.1": [present]}


def test_any_sequence_of_a_name_makes_it_present(tmp_path, caplog):
    for name, contig in {"both": "AAAAACCCCC", "none": "ACACACAC", "one": "GGGGG"}.items():
        (tmp_path / f"{name}.fna").write_text(fasta_text([contig]))
    assert found([tmp_path], ["AAAAA,CCCCC"]) == {"both": [True], "none": [False], "one": [True]}
    assert "In 1 genome only some" in caplog.text


@pytest.mark.parametrize(
    ("content", "feature", "message"),
    [
        (b">c\nACGT\n", "cat", "'cat' is not a DNA sequence"),
        (b">c\nACGT\n", "group_12", "not a DNA sequence"),
        (b">protein\nACGT\nMKLV\n", "ACGTA", "Line 3 .* 'L', which is not a base"),
        (b"@read\nACGT\n+\nIIII\n", "ACGTA", "is not FASTA"),
        (b">c\n", "ACGTA", "holds no sequence"),
        (b"", "ACGTA", "holds no sequence"),
        (gzip.compress(b">c\nACGTA\n" * 100)[:-9], "ACGTA", "truncated"),
    ],
)
def test_what_cannot_be_searched_is_refused(tmp_path, content, feature, message):
    (tmp_path / "genome.fasta").write_bytes(content)
    with pytest.raises(InputError, match=message):
        found([tmp_path / "genome.fasta"], [feature])


def test_two_files_cannot_be_one_sample(tmp_path):
    with pytest.raises(InputError, match="both be the sample 'a'"):
        found([tmp_path / "a.fa", tmp_path / "a.fasta.gz"], ["ACGTA"])


def test_gene_names_are_not_written_as_fasta():
    with pytest.raises(InputError, match="'catA' is not a DNA sequence"):
        to_fasta(["catA"], [])
