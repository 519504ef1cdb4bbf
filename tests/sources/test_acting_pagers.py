"""A control that reads as "Next" but may act is never sent, and a pager like it still is."""

import pytest
from pytest_twisted import ensureDeferred

from formhunter.recipes import StaleRecipeError
from tests.sites import site
from tests.sources.test_paging import LAST, TITLES, form_recipe, page, sent, walk

NEXT = "<button>Next</button>"
PAIR = "<button disabled>Previous</button>" + NEXT
STATE = '<input type="hidden" name="__VIEWSTATE" value="abc">'
MARKS = "".join(f"<option>{number}</option>" for number in range(1, 6))


def form(inner, action=""):
    return f'<form method="post" action="{action}">{inner}</form>'


def hidden(**values):
    return "".join(f'<input type="hidden" name="{k}" value="{v}">' for k, v in values.items())


def choice(name):
    return f'<select name="{name}"><option>A</option><option>B</option></select>'


def marks(name):
    later = (f'<button name="{name}" value="{n}">{n}</button>' for n in (2, 3))
    return f"<button disabled>1</button> {' '.join(later)}"


def elsewhere(extra="", action="/turn", buttons=PAIR, **values):
    return form(hidden(**(values or {"w": "e", "now": 1})) + extra + buttons, action)


BESIDE_ROWS = [
    elsewhere(action="/alerts/create"),
    elsewhere(action="/subscribe"),
    elsewhere(action="/checkout"),
    elsewhere(action="/avisos/paso2"),
    elsewhere(action="//other.invalid/turn"),
    elsewhere(w="e", paso=1),
    elsewhere(w="e", now=4),
    elsewhere(w="other", now=1),
    elsewhere(w="e"),
    elsewhere(w="e", now=1, freq="weekly"),
    elsewhere(w="e", now=1, copies=1),
    elsewhere('<input type="email" name="m">'),
    elsewhere("Get these by post"),
    elsewhere(buttons=NEXT),
    elsewhere(buttons=PAIR + "<button>Save</button>"),
    elsewhere(buttons='<button disabled>Back</button><button name="do" value="keep">Next</button>'),
    elsewhere(buttons=marks("stars")),
    "<h2>Merkliste</h2>" + elsewhere(),
    form(f"""{STATE}<a href="javascript:__doPostBack('c$lbReserve','')">Next</a>"""),
    form(f"""{STATE}<a href="javascript:__doPostBack('c$lbNextDelivery','')">Next</a>"""),
    form(f'{hidden(page="/find")}<label>Rate this page <select name="s">{MARKS}</select></label>'),
    form(f'<select name="page_rating">{MARKS}</select>'),
    form(f'Bewerten Sie diese Seite <select name="seite">{MARKS}</select>{hidden(k=1)}'),
    form(f'<select name="s" aria-label="Notez cette page">{MARKS}</select>'),
    form(choice("often") + NEXT),
    form(hidden(q="e") + NEXT, "/alerts/step1"),
    form(hidden(q="e", freq="weekly") + NEXT),
    form(f'<input name="amount" value="25">{NEXT}'),
    form('<input type="number" name="betrag" value="2"><button>Weiter</button>'),
    form(hidden(step=1) + NEXT),
    form(hidden(paso=2) + "<button>Siguiente</button>"),
    form(hidden(page="/find", k=1) + NEXT),
    form(hidden(page=7, k=1) + NEXT),
    form(hidden(id=31) + NEXT),
    form(hidden(product_id=31, page=2) + NEXT),
    form(hidden(action="enrol") + NEXT),
    form(NEXT, "/find?poll=4"),
    form(f'{STATE}<input type="submit" name="c$Wizard1$StepNextButton" value="Next">'),
    form(f'{STATE}<input name="card" value="123456X">{NEXT}'),
    form("Votre panier : 1 article <button>Suivant</button>"),
    form("Domanda 1 di 3 <button>Avanti</button>"),
    form("Опрос, страница 1 из 3 <button>Далее</button>"),
    form("アンケートにご協力ください <button>次へ</button>"),
    form("问卷调查 <button>下一页</button>"),
    form(choice("dostawa") + "<button>Dalej</button>"),
    form(choice("order") + NEXT),
    form(marks("stars")),
    form(marks("page_score")),
    form('<button name="antwoord" value="ja">Volgende</button>'),
    form(f"{NEXT}<button>No thanks</button>"),
    "<h2>Din bokning</h2>" + form("<button>Nästa</button>"),
    "<p>Renove o seu empréstimo</p>" + form("<button>Seguinte</button>"),
    f"<aside>{form(NEXT)}</aside>",
    '<button hx-post="/tour?page=2">Next</button>',
    '<button hx-post="/find?q=e">Next</button>',
    '<button hx-post="/find?page=/find">Weiter</button>',
    '<button hx-post="/rating/2">2</button>',
    """<button hx-post="/find" hx-vals='{"page": 2, "answer": "yes"}'>Suivant</button>""",
    '<h3>Encuesta</h3><button hx-post="/find?page=2">Siguiente</button>',
    '<div>설문 조사 <button hx-post="/find?page=2">다음</button></div>',
    f'<form>{choice("plan")}<button type="button" hx-post="/find?page=2">Next</button></form>',
    '<div hx-post="/impressions?offset=10" hx-trigger="revealed"></div>',
]
IN_WHOLE_PAGE = [
    '<input type="submit" name="c$Wizard1$StepNextButton" value="Next">',
    '<h3>Loan request</h3><input type="submit" name="c$b1" value="Next">',
    '<input name="c$card" value="123456X"><input type="submit" name="c$b1" value="Next">',
    """<input type="radio" name="v" checked><a href="javascript:__doPostBack('b','')">Next</a>""",
    """<p>Prenota una sala <a href="javascript:__doPostBack('b','')">Avanti</a></p>""",
]


@pytest.mark.parametrize(
    ("control", "around"),
    [
        *((each, "{}") for each in BESIDE_ROWS),
        *((each, form(STATE + "{}")) for each in IN_WHOLE_PAGE),
    ],
)
@ensureDeferred
async def test_a_control_that_may_act_is_not_sent(serve, control, around):
    server = serve(site({"*": page(1, control, around=around), "/robots.txt": ""}))
    outcome = await walk(form_recipe(server.url))
    assert {request.method for request in server.requests} == {"GET"}
    assert outcome[0] == TITLES[:10]


@pytest.mark.parametrize(
    "inner",
    [
        "Seite {n} von 8 <button>Weiter</button>",
        "<p>Showing {first} to {last} of 73 books in stock</p>" + NEXT,
        f"<label>Sort by {choice('sort')}</label>{NEXT}",
        '<input name="page" value="{n}">' + NEXT,
        '<label>Author or title <input name="q" value="e"></label>' + NEXT,
        "第{n}页 共8页 <button>下一页</button>",
    ],
)
@ensureDeferred
async def test_a_pager_is_followed_to_its_short_page_and_no_further(serve, inner):
    def answer(request):
        n = int(sent(request).get("state", 0)) + 1
        said = inner.format(n=n, first=10 * n - 9, last=min(10 * n, 73))
        return page(n, form(hidden(state=n) + said))

    server = serve(site({"/find": answer}))
    assert (await walk(form_recipe(server.url)))[0] == TITLES
    assert str(LAST) not in {request.form.get("state") for request in server.requests}


@ensureDeferred
async def test_a_plain_pager_that_is_refused_does_not_end_the_list(serve):
    server = serve(site({"/find": page(1, form("<button>Next page</button>", "/other"))}))
    assert isinstance(await walk(form_recipe(server.url)), StaleRecipeError)
    assert {request.method for request in server.requests} == {"GET"}


@pytest.mark.parametrize(
    "buttons",
    [
        '<button name="b">Précédent</button> <button name="f">Suivant</button>',
        '<input type="submit" value="Zurück"><input type="submit" name="vor" value="Weiter">',
        '<button disabled>{n}</button> <button name="page" value="{m}">{m}</button>',
    ],
)
@ensureDeferred
async def test_a_pager_may_carry_the_search_to_another_path(serve, buttons):
    def answer(request):
        n = int(request.form.get("now", 0)) + 1
        return page(n, elsewhere(buttons=buttons.format(n=n, m=n + 1), w="e", now=n))

    server = serve(site({"/find": answer, "/turn": answer}))
    assert (await walk(form_recipe(server.url)))[0] == TITLES
    assert str(LAST) not in {request.form.get("now") for request in server.requests}


@pytest.mark.parametrize("target", ["p$lbtnNext", "LinkButton2", "nav$hlNextBottom", "r$ctl03"])
@ensureDeferred
async def test_a_postback_in_a_form_of_its_own_is_followed(serve, target):
    def answer(request):
        n = int(request.form.get("__VIEWSTATE", 0)) + 1
        link = f"""<a>Previous</a> <a href="javascript:__doPostBack('{target}','')">Next</a>"""
        return page(n, form(hidden(__VIEWSTATE=n, __EVENTTARGET="") + link) * (n < LAST))

    assert (await walk(form_recipe(serve(site({"/find": answer})).url)))[0] == TITLES
