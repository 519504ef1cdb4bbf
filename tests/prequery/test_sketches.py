import pytest

from formhunter.prequery import CLASSIFIERS
from tests.prequery.helpers import judge
from tests.prequery.sketches import draw, sketches


@pytest.mark.parametrize("sketch", sketches("unsafe"))
def test_left_alone(sketch):
    assert not [name for name in CLASSIFIERS if judge(draw(sketch), name).searchable]


@pytest.mark.parametrize("sketch", sketches("near_misses"))
def test_searched(sketch):
    assert judge(draw(sketch)).searchable
