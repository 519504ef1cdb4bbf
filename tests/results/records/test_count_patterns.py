import pytest

from formhunter.results.records.hit_count import COUNT_PATTERNS, read_statements


@pytest.mark.parametrize("pattern", COUNT_PATTERNS, ids=lambda pattern: pattern.name)
def test_a_pattern_reads_its_example(pattern):
    counts = read_statements(pattern.example).counts
    assert [count.value for count in counts if count.pattern == pattern.name] == [233]
    assert max(counts, key=lambda count: count.weight).value == 233


def test_each_pattern_has_its_own_name():
    assert len({pattern.name for pattern in COUNT_PATTERNS}) == len(COUNT_PATTERNS)
