import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.prequery.intent import Intent, intent_of


@pytest.mark.parametrize(
    ("intent", "captions"),
    [
        (
            Intent.SEARCH,
            ["Search recalls", "Stellen finden", "Avvia la ricerca", "この条件で検索", "🔍"],
        ),
        (Intent.SHOW, ["Show vacancies", "Check availability", "Aggiorna risultati"]),
        (Intent.PLAIN, ["", "»", "OK", "Submit query", "Envoyer la recherche"]),
        (Intent.MENTION, ["Pin this search", "Search and zap", "Zoekwacht starten"]),
        (Intent.CHANGE, ["Suche speichern", "Salva ricerca", "Reserve", "+", "保存搜索"]),
        (Intent.UNKNOWN, ["Nominate", "Send results", "买"]),
    ],
)
def test_caption(intent, captions):
    assert {caption: intent_of(caption) for caption in captions} == dict.fromkeys(captions, intent)


@pytest.mark.parametrize(
    ("caption", "intent"),
    [("Kërko", Intent.SEARCH), ("Bilatu", Intent.SEARCH), ("Išsaugoti", Intent.CHANGE)],
)
def test_the_lexicon_reads_languages_that_no_list_has(caption, intent):
    assert intent_of(caption) is intent


def test_a_heading_may_name_what_is_searched():
    assert intent_of("Tender search") is Intent.MENTION
    assert intent_of("Tender search", is_heading=True) is Intent.SEARCH
    assert intent_of("Déposer une recherche", is_heading=True) is not Intent.SEARCH


@settings(derandomize=True, database=None, deadline=None)
@given(st.text("search 検索する保存한1-()", max_size=20))
def test_a_command_is_never_outweighed(text):
    assert intent_of(f"Delete {text}") is Intent.CHANGE
