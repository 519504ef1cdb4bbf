import pytest

from formhunter.common.values import ISBN
from formhunter.results.attributes.learning import columns_for
from formhunter.results.attributes.names import authors, bare_person, byline, listed


@pytest.mark.parametrize(
    "text",
    [
        "Edda Quill, Tom Reeve (Translator)",
        "Edda Quill (Author), Ida Marsh, Tom Reeve (Illustrator)",
        "Edda Quill (Author, Illustrator), Tom Reeve (Editor)",
        "Tom Reeve (Übersetzer), Edda Quill (Autor)",
        "Edda Quill (Auteur) Tom Reeve (Traduction)",
        "by Edda Quill, translated from the Danish by Tom Reeve",
        "Edda Quill ; illustrated by Tom Reeve",
        "Edda Quill. Aus dem Englischen von Tom Reeve",
        "Edda Quill, traduit de l'anglais par Tom Reeve",
        "Edda Quill; trad. Tom Reeve",
        "Edda Quill, with an introduction by Tom Reeve",
        "Edda Quill / Tłumaczenie: Tom Reeve",
        "Edda Quill; Reeve, Tom, 1950-, translator.",
        "Edda Quill; edited by Tom Reeve",
        "Edda Quill (Editor), Tom Reeve (Translator)",
        "edited by Edda Quill",
        "Edda Quill (Author), Tom Reeve (Cartographer)",
        "Edda Quill; Tom Reeve Translator",
        "Edda Quill *1921-1990*",
    ],
)
def test_only_the_maker_is_left(text):
    assert bare_person(text) == "Edda Quill"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Edda Quill, Ida Marsh, Tom Reeve (Narrator)", "Edda Quill; Ida Marsh"),
        ("Edda Quill, Ida Marsh (eds.)", "Edda Quill, Ida Marsh"),
        ("Edda Quill [Herausgeber]; Salt Institute", "Edda Quill; Salt Institute"),
        ("王小山 著, 李大川 译", "王小山"),
        ("김하늘 지음, 박바다 옮김", "김하늘"),
        ("Tom Reeve (Translator)", ""),
        *(
            (name, name)
            for name in ("Read, Piers", "Lu Xun", "Quill, Ed", "Kim, Il", "Ed de Vries")
        ),
        *((name, name) for name in ("Anna Read", "Wei Lu, Lu Chen", "Miss Read and Tom Reeve")),
    ],
)
def test_lists_and_names_that_look_like_roles(text, expected):
    assert bare_person(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "by Edda Quill, Tom Reeve (Translator)",
        "von Edda Quill, übersetzt von Tom Reeve",
        "Edda Quill\nIllustrations : Tom Reeve",
        "Edda Quill Tom Reeve Illustrator",
        "Edda Quill 著 Tom Reeve 译",
    ],
)
def test_a_role_may_stand_outside_the_name(text):
    assert authors("Edda Quill; Tom Reeve", {("text", ""): [text]}) == "Edda Quill"


def test_a_word_for_by_may_start_a_short_name():
    assert [bare_person(text) for text in ("Av Quill", "Av Edda Quill")] == [
        "Av Quill",
        "Edda Quill",
    ]


def test_a_role_after_a_list_is_its_last_name_s():
    both = "Edda Quill, Tom Reeve"
    assert authors(both, {("text", ""): [f"by {both} (Translator)"]}) == "Edda Quill"
    assert authors(both, {("text", ""): [f"Translated by {both}"]}) is None


def test_a_role_in_brackets_shows_a_byline():
    assert byline("Quill (Author), Reeve (Translator)") == "Quill"
    assert byline("Paperback (2nd ed.)") is None


@pytest.mark.parametrize("text", ["Edda Quill | Tom McReeve", "Edda QuillTom McReeve"])
def test_a_plural_name_in_the_markup_holds_a_list(text):
    assert listed(text, "class=book-authors") == "Edda Quill; Tom McReeve"
    assert listed(text, "class=author") == text


def test_links_side_by_side_are_several_people():
    cells = {("any_piece", ""): ["by Edda Quill", "Tom Reeve", "1998"]}
    assert authors("Edda Quill Tom Reeve", cells) == "Edda Quill; Tom Reeve"
    assert authors("Edda Quill", {("any_piece", ""): ["Edda", "Quill"]}) == "Edda Quill"


def test_the_form_of_an_isbn_stands_in_for_its_label():
    assert ISBN.occurs_in("Paperback 0-306-40615-2")
    assert ISBN.occurs_in("080442957X")
    assert not ISBN.occurs_in("030-640-6152")


@pytest.mark.parametrize(
    ("numbers", "is_read"),
    [
        (["0306406152", "0140449132", "0199535566", "0141439513"], True),
        (["0306406152", "0140449133", "0199535567", "0141439514"], False),
    ],
)
def test_bare_digits_are_isbns_if_their_column_is(numbers, is_read):
    records = [{("title", ""): ["Salt"], ("piece", "after p/0"): [each]} for each in numbers]
    assert [each.name for each in columns_for(records, None)] == ["isbn"] * is_read
