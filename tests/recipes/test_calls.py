from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.recipes.calls import Call

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=60)


SLOTS = st.sampled_from(
    [
        (Call("http://a.example/s/x/1?n=1"), ("path", 2)),
        (Call("http://a.example/s?n=1&q=x"), ("query", "q")),
        (Call("http://a.example/s?v=%7B%22q%22:%22x%22,%22n%22:1%7D"), ("query", "v", "q")),
        (Call("http://a.example/s", "q=x&n=1"), ("body", "q")),
        (Call("http://a.example/s", '[{"p": "q=x&n=1"}]'), ("body", 0, "p", "q")),
    ],
)


@SEEDED
@given(SLOTS, st.text("é書 \"'\\/&?#%+{}[]\n;"))
def test_a_query_stays_in_its_place(slot, text):
    call, place = slot
    assert call.with_values({place: f"a{text}"}).values() == call.values() | {place: f"a{text}"}


@SEEDED
@given(st.text('[]{}":,=&a1%'))
def test_any_body_can_be_read(body):
    assert Call("http://a.example/s?q=1", body).values()["query", "q"] == "1"


def test_dots_do_not_leave_their_folder():
    url = Call("http://a.example/s/x").with_values({("path", 2): ".."}).url
    assert url == "http://a.example/s/%20%20"
