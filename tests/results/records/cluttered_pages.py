"""Whole pages of our own, built as catalogues, bookshops and job boards build theirs."""

# ruff: noqa: E501

from typing import NamedTuple

from formhunter.page import Page

BOOKS = [
    ("Rivers of the North", "Okafor, Adaeze", "Faber"),
    ("The Mill", "Lindqvist, Per", "Weirside Press"),
    ("A short history of the river trade", "Vasquez Romero, Maria Elena", "Harbour Books"),
    ("River", "Kinsky, Anna", "Saltmarsh"),
    ("Floods and how to live with them", "Tanaka, Hiro", "Fenland University Press"),
    ("Down the river", "Moreau, Luc", "Quayside"),
]
JOBS = [
    ("River Pilot", "Northern Waterways Authority", "Hull"),
    ("Senior River Engineer (m/w/d)", "Greyfriars GmbH", "Bremen"),
    ("Deckhand", "Oyelaran Ferries International Ltd", "Liverpool"),
    ("River Ecologist", "Marsh and Fen Partners", "Ely"),
    ("Hydrologist", "Vasquez Consulting", "Reading"),
    ("River Warden", "Borough of Saltmarsh", "Lewes"),
]
OTHERS = [
    "The Glass Orchard", "Letters from a Cold Country", "Nine Kinds of Silence", "Bread and Salt",
    "What the Lighthouse Knew", "An Atlas of Small Things", "Winter Pears", "The Last Tram Home",
    "Cooking for One Hundred", "Paper Kingdoms", "The Beekeeper's Ledger", "Under the Viaduct",
]  # fmt: skip
PROSE = "You will work with a small team on the river and help us to look after all who use it"


def each(template, size=12):
    return "".join(template.format(n=n, name=name) for n, name in enumerate(OTHERS[:size], 1))


MENU = "<div class='hd'><a href='/'>Home</a><a href='/cart'>Cart (0)</a><span>0 items</span><ul>{}</ul></div>".format(
    each("<li><a href='/c/{n}'>{name}</a><ul><li><a href='/c/{n}/a'>All about {name}</a></ul></li>")
)
FOOT = "<div class='ft'>{}<p>Over 2,000,000 books in stock. © 2025</p></div>".format(
    each(
        "<div><h4>{name}</h4><p>Free delivery on every order, and thirty days to return it.</p></div>",
        4,
    )
)
CARD = (
    "<div class='p'><a href='/o/{n}'><img src='c.jpg'></a><h3><a href='/o/{n}'>{name}</a></h3>"
    "<p>Jo Writer</p><p>£{n}.99</p><button>Add to basket</button></div>"
)
FACETS = "<div class='col-3'><h3>Subject</h3><ul>{}</ul></div>".format(
    each("<li><a href='?q=river&f={n}'>{name}</a> <span>({n})</span></li>")
)


class Site(NamedTuple):
    """`frame` has `{rows}`, `{size}` and `{total}`. `row` has `{n}`, `{title}`, `{a}` and `{b}`."""

    records: list[tuple[str, str, str]]
    frame: str
    row: str


SITES = {
    "catalogue of table rows": Site(BOOKS,
        FACETS + "<h1 id='numresults'>Your search returned {total} results.</h1><form><table class='table'><tbody>{rows}</tbody></table></form>",
        "<tr><td><input type='checkbox'></td><td>{n}.</td><td><a class='title' href='/r/{n}'>{title}</a> <span>by</span> <ul class='author'><li><a href='/s?q=au:{a}'>{a}</a></li></ul><span class='results_summary'><span class='label'>Publication details: </span>London : {b}, 199{n}</span><span class='results_summary'><span class='label'>Availability: </span>Items available for loan: Central (1).</span><div class='actions-menu'><a href='/hold/{n}'>Place hold</a> <a href='#'>Add to cart</a></div></td></tr>"),
    "catalogue with definitions": Site(BOOKS,
        "<div id='sidebar'>" + FACETS + "</div><span class='page-entries'><strong>1</strong> - <strong>{size}</strong> of <strong>{total}</strong></span><h2 class='sr-only'>Search Results</h2><div id='documents'>{rows}</div>",
        "<article class='document'><header><h3 class='index_title'><span class='document-counter'>{n}. </span><a href='/r/{n}'>{title}</a></h3><form><label><input type='checkbox'>Bookmark</label></form></header><dl><dt>Author:</dt><dd>{a}</dd><dt>Format:</dt><dd>Book</dd><dt>Published:</dt><dd>{b}</dd></dl></article>"),
    "German catalogue": Site(BOOKS,
        "<div class='search-stats'>Treffer <strong>1 - {size}</strong> von <strong>{total}</strong> für Suche 'river', Suchdauer: 0,12s</div><ol>{rows}</ol>" + FACETS,
        "<li class='result'><div class='record-number'>{n}</div><div class='media'><a href='/r/{n}'><img alt='Cover'></a><div><div><a class='title getFull' href='/r/{n}'>{title}</a></div><div>von <a href='/Author/Home?author={a}'>{a}</a><br>Veröffentlicht 200{n}</div><div><strong>Signatur:</strong> Wird geladen …</div></div><div><a href='/r/{n}/Save'>Zu den Favoriten</a></div></div></li>"),
    "catalogue with a link on the number": Site(BOOKS,
        "<table><tr><td>Záznamy 1 - {size} z {total}</td></tr></table><table><tr><th>#</th><th></th><th>Autor</th><th>Název</th><th>Rok</th><th>Knihovna</th></tr>{rows}</table>",
        "<tr><td><a href='/r/{n}'>{n}</a></td><td><input type='checkbox'></td><td>{a}</td><td>{title}</td><td>198{n}</td><td><a href='/h/{n}'>Ústřední knihovna ( 2/ 0)</a></td></tr>"),
    "catalogue in plain text": Site(BOOKS,
        "<h2>Query Results</h2><i>Records 1 through {size} of {total} returned.</i><hr>{rows}",
        "<pre>Author:        {a}\nTitle:         {title}\nPublished:     London, {b}, 197{n}.\n</pre><a href='/r/{n}'>More on this record</a><hr>"),
    "catalogue with labels in bold": Site(BOOKS,
        "<p>Se encontraron {total} registros</p><div>{rows}</div>",
        "<p><b>Autor:</b> <a href='/s?au={n}'>{a}</a><br><b>Título:</b> {title}<br><b>Editorial:</b> {b}, 198{n}<br><a href='/r/{n}'>Ver detalles</a></p>"),
    "catalogue with copies in each record": Site(BOOKS,
        "<div>Résultat de la recherche : {total} notice(s)</div><div>{rows}</div>",
        "<div class='notice'><h3><a href='/r/{n}'>{title}</a></h3><p>{a} - {b} - 201{n}</p><table><tr><th>Bibliothèque</th><th>Cote</th><th>Situation</th></tr>" + each("<tr><td><a href='/b/{n}'>Médiathèque {name}</a></td><td>R 82{n} OKA</td><td>Disponible</td></tr>", 5) + "</table></div>"),
    "catalogue with subjects in each record": Site(BOOKS,
        "<h2>Wyniki wyszukiwania ({total})</h2><div>{rows}</div>",
        "<div class='rec'><div class='t'><a href='/r/{n}'>{title}</a></div><div>{a}</div><div>{b}, 201{n}</div><ul>" + each("<li><a href='/s?su={n}'>River life -- {name} -- History</a></li>", 5) + "</ul></div>"),
    "Japanese catalogue": Site(BOOKS,
        "<p>該当件数は <b>{total}</b> 件です。</p><table><tr><td>No.</td><td>種別</td><td>書名</td><td>著者名</td><td>出版者</td><td>出版年</td></tr>{rows}</table>",
        "<tr><td>{n}</td><td>図書</td><td><a href='/r/{n}'>{title}</a></td><td>{a}／著</td><td>{b}</td><td>201{n}.4</td></tr>"),
    "discovery layer": Site(BOOKS,
        "<prm-search><md-content><span class='results-count'>1-{size} of {total} Results</span><div role='list'>{rows}</div></md-content></prm-search>" + FACETS,
        "<div class='list-item-wrapper'><prm-brief><span>{n}</span><div class='media-content-type'><span>Book</span></div><h3 class='item-title'><a href='/r/{n}'><prm-highlight><span>{title}</span></prm-highlight></a></h3><div class='item-detail'><span>{a}</span></div><div class='item-detail'><span>201{n}</span></div><button>Available at Main Library Stacks (PR60{n})</button></prm-brief></div>"),
    "repository with abstracts": Site(BOOKS,
        FACETS + "<div>Now showing 1 - {size} of {total}</div><ul class='list-unstyled'>{rows}</ul>",
        "<li><ds-item><span class='badge'>Item</span><a class='lead item-list-title' href='/r/{n}'>{title}</a><div class='text-muted'>(<span class='item-list-publisher'>{b}</span>, <span class='item-list-date'>202{n}-03-01</span>) <span class='item-list-authors'>{a}</span></div><div class='item-list-abstract'>" + PROSE + " ...</div><button>Show more</button></ds-item></li>"),
    "shop with bestsellers below": Site(BOOKS,
        "<h1>Search: river</h1><p class='toolbar-amount'>Items <span>1</span>-<span>{size}</span> of <span>{total}</span></p><div class='grid'>{rows}</div><div><div><h2>Our bestsellers</h2><a href='/best'>See all</a></div><div>" + each(CARD) + "</div></div>",
        "<div class='p'><a href='/r/{n}'><img src='c.jpg'></a><h3><a href='/r/{n}'>{title}</a></h3><p>{a}</p><p>£{n}.99</p><button>Add to basket</button></div>"),
    "shop with an unnamed shelf": Site(BOOKS,
        "<h1>Ihre Suche nach „river“ ergab {total} Treffer</h1><ul>{rows}</ul><section><p class='hl'>Das könnte Ihnen auch gefallen</p><div>" + each(CARD) + "</div></section>",
        "<li class='tile'><a class='overlay' href='/r/{n}' aria-label='{title}'></a><img src='c.jpg'><p class='autor'>{a}</p><strong>{title}</strong><p>Buch (Taschenbuch)</p><p>1{n},00 €</p><p>Sofort lieferbar</p></li>"),
    "shop with filters in its wrapper's name": Site(BOOKS,
        "<div class='facets-vertical'><aside>" + FACETS + "</aside><div class='product-grid-container'><p role='status'>{total} results found for “river”</p><ul class='grid product-grid'>{rows}</ul></div></div><div>" + each(CARD, 4) + "</div>",
        "<li class='grid__item'><div class='card'><div class='card__inner'><img src='c.jpg'><h3 class='card__heading'><a href='/r/{n}'>{title}</a></h3></div><div class='card__content'><h3 class='card__heading h5'><a href='/r/{n}'>{title}</a></h3><span class='visually-hidden'>Vendor:</span><div>{b}</div><div class='price'><span class='visually-hidden'>Regular price</span><span>$1{n}.00 USD</span></div></div></div></li>"),
    "shop with whole-card links": Site(BOOKS,
        "<p class='woocommerce-result-count'>Mostrando 1–{size} de {total} resultados</p><ul class='products'>{rows}</ul><div class='widget'><h4>Productos</h4><div>" + each(CARD, 5) + "</div></div>",
        "<li class='product type-product post-{n} product_tag-bestseller product_cat-popular-science'><a href='/r/{n}'><span class='onsale'>¡Oferta!</span><img src='c.jpg'><h2 class='woocommerce-loop-product__title'>{title}</h2><span class='price'>1{n},90 €</span></a><a class='button' href='?add-to-cart={n}'>Añadir al carrito</a></li>"),
    "Russian shop": Site(BOOKS,
        FACETS + "<div>По запросу «river» найдено {total} товаров</div><div>{rows}</div><div><div>Вы недавно смотрели</div>" + each(CARD, 8) + "</div>",
        "<article><a href='/r/{n}'><img src='c.jpg'></a><div><div>{n}49 ₽</div><div>-20%</div></div><a href='/r/{n}'><div class='product-title__head'>{title}</div><div class='product-title__author'>{a}</div></a><div>Купить</div></article>"),
    "shop with formats in each record": Site(BOOKS,
        "<h1><span>1-{size} of {total} results for</span> <span>\"river\"</span></h1><div>{rows}</div>",
        "<div data-n='{n}'><div><a href='/r/{n}'><img src='c.jpg'></a></div><div><a href='/r/{n}'><h2><span>{title}</span></h2></a><div>by <a href='/e/{n}'>{a}</a> | Mar {n}, 2021</div><div><div><a class='a-text-bold' href='/r/{n}?f=1'>Paperback</a><div><a href='/r/{n}?f=1'>$1{n}.99</a></div><div>FREE delivery on $35 of items shipped by us</div></div><div><a class='a-text-bold' href='/r/{n}?f=2'>Audiobook</a><div><a href='/r/{n}?f=2'>$2{n}.99</a></div><div>Available instantly with a trial</div></div></div></div></div>"),
    "board with teasers": Site(JOBS,
        FACETS + "<h1><span>{total}</span> river Jobs in Deutschland</h1><div>{rows}</div><div><h2>Ähnliche Suchen</h2>" + each("<div><a href='/jobs/{n}'>River {name} Jobs</a></div>") + "</div>",
        "<article class='res-1p'><a href='/cmp/{n}'><img alt='{a}'></a><h2><a href='/r/{n}'><div><div>{title}</div></div></a></h2><div><span data-at='job-item-company-name'>{a}</span></div><div><span data-at='job-item-location'>{b}</span></div><div>" + PROSE + " ...</div><span>mehr</span><time>vor {n} Tagen</time></article>"),
    "board with questions below": Site(JOBS,
        "<h1>{total} offres d'emploi river</h1><ul>{rows}</ul><section><h2>Questions fréquentes</h2>" + each("<div><h3>How much does a river worker earn in {name}?</h3><p>" + PROSE + ". " + PROSE + ".</p></div>", 6) + "</section>",
        "<li><div class='tw-flex'><header><a href='/r/{n}'><h3><p class='tw-typo-l'>{title}</p><p class='tw-typo-s'>{a}</p></h3></a></header><div>{b} - 7{n}</div><div>CDI</div><div>il y a {n} jours</div></div></li>"),
    "board by department": Site(JOBS,
        "<h1>Current openings</h1><h2>{total} jobs</h2><div><div class='dept'><h3>Operations and Maintenance</h3><table>{first}</table></div><div class='dept'><h3>Science and Engineering</h3><table>{rest}</table></div></div>",
        "<tr class='job-post'><td><a href='/r/{n}'><p class='body--medium'>{title}</p><p class='body--metadata'>{b}</p></a></td></tr>"),
    "board with a pane of details": Site(JOBS,
        "<div><div>{total} vacatures</div><ul>{rows}</ul></div><div class='pane'><h2>About the job</h2>" + each("<p><b>{name}</b> " + PROSE + ".</p>", 6) + "<ul>" + each("<li>Experience of {name} on a river is an advantage</li>", 8) + "</ul></div>",
        "<li><div><h2 class='jobTitle'><a href='/r/{n}'><span>{title}</span></a></h2><div><span data-testid='company-name'>{a}</span><div data-testid='text-location'>{b}</div></div></div></li>"),
    "board of an employer": Site(JOBS,
        "<section><p data-automation-id='jobFoundText'>{total} JOBS FOUND</p><ul role='list'>{rows}</ul></section><div><h3>About Us</h3><p>" + PROSE + "</p></div>",
        "<li class='css-1q'><div><h3><a href='/r/{n}'>{title}</a></h3></div><div><dl><dt>locations</dt><dd>{b}</dd></dl></div><div><dl><dt>posted on</dt><dd>Posted {n} Days Ago</dd></dl></div><ul><li>R-1000{n}</li></ul></li>"),
    "board with two copies of each cell": Site(JOBS,
        "<span>Results <b>1 – {size}</b> of <b>{total}</b></span><table id='searchresults'><thead><tr><th><a href='?s=t'>Title</a></th><th><a href='?s=l'>Location</a></th></tr><tr><td><input name='title'></td><td><input name='location'><button>Filter</button></td></tr></thead><tbody>{rows}</tbody></table>",
        "<tr class='data-row'><td><span class='jobTitle hidden-phone'><a href='/r/{n}'>{title}</a></span><div class='jobdetail-phone visible-phone'><span class='jobTitle'><a href='/r/{n}'>{title}</a></span><span class='jobLocation'>{b}</span></div></td><td><span class='jobLocation'>{b}</span></td></tr>"),
    "board with tags and an alert": Site(JOBS,
        "<div>Encontramos {total} vagas de river</div><div>{rows}<div class='rounded border p-4'><div><p class='font-bold'>Receba vagas de river por e-mail</p></div><form><input name='e'><button>Criar alerta</button></form></div></div>",
        "<div class='rounded border p-4'><div><a class='text-sm' href='/empresas/{n}'>{a}</a><a href='/r/{n}'><p class='font-bold'>{title}</p></a></div><div><span>{b}</span> <span>R$ {n}.500</span></div><div><a href='/t/1'>river navigation</a> <a href='/t/2'>boat handling</a> <a href='/t/3'>first aid</a></div></div>"),
    "board on a blog": Site(JOBS,
        "<meta name='generator' content='WordPress 6.5'><div class='job_listings'><div>Search completed. Found {total} matching records.</div><ul class='job_listings'>{rows}</ul></div><div class='col'>" + each("<div><h4><a href='/2024/05/{n}'>{name}</a></h4><p>" + PROSE + "…</p></div>", 4) + "</div>",
        "<li class='post-{n} job_listing'><a href='/r/{n}'><img src='l.png'><div class='position'><h3>{title}</h3><div class='company'><strong>{a}</strong></div></div><div class='location'>{b}</div><ul class='meta'><li class='job-type'>Full Time</li><li class='date'>Posted {n} days ago</li></ul></a></li>"),
    "board with plain teasers": Site(JOBS,
        "<p>Znaleźliśmy {total} ofert pracy</p><div>{rows}</div>",
        "<div class='c1'><h2><a href='/r/{n}'>{title}</a></h2><div>{a}</div><div>{b}</div><div>Full-time</div><p>" + PROSE + "…</p></div>"),
    "catalogue with facets after the count": Site(BOOKS,
        "<div>Sökningen gav {total} träffar</div>" + FACETS * 2 + "<div>{rows}</div>",
        "<div class='resultsList'><div class='row'><div class='result-head'><span>{n})</span> <a class='result-title' href='/r/{n}'>{title}</a></div><div class='row'><div class='result-label'>Författare</div><div class='result-value'><a href='/Author/Home?author={a}'>{a}</a></div></div><div class='row'><div class='result-label'>Format</div><div><a href='/r/{n}#b'>Bok</a></div><div>On Shelf</div></div></div></div>"),
    "catalogue of nested tables": Site(BOOKS,
        "<table><tr><td class='browseHeaderData'>Keywords (1-{size} of {total})</td></tr>{rows}<tr><td><a href='/save'>Save Marked Records</a></td></tr></table>",
        "<tr><td class='briefCitRow'><table><tr><td>{n}</td><td><span class='briefcitTitle'><a href='/r/{n}'>{title}</a></span><br>{a}<br>London : {b}, 199{n}.</td><td><a href='/req/{n}'>Request it</a></td></tr><tr><td colspan='3'><table><tr><th>LOCATION</th><th>CALL #</th><th>STATUS</th></tr><tr><td><a href='/map'>Main Library Third Floor</a></td><td><a href='/c/{n}'>GB1203 .O3{n}</a></td><td>AVAILABLE</td></tr></table></td></tr></table></td></tr>"),
    "catalogue with two rows a record": Site(BOOKS,
        "<div>Risultati 1-{size} di {total}</div><table>{rows}</table>",
        "<tr><td rowspan='2'>{n}.</td><td><a href='/s?a={n}'>{a}</a></td></tr><tr><td><a href='/r/{n}'><b>{title}</b></a><br>Milano : {b}, 199{n}</td></tr>"),
    "catalogue with scripted links": Site(BOOKS,
        "<div>Treffer: {total}</div><table><tr><th>Nr.</th><th>Medienart</th><th>Kurzanzeige</th><th>Jahr</th></tr>{rows}</table>",
        "<tr><td>{n}</td><td><img alt='Buch'></td><td><a href='/r/{n}'>{title}</a> / {a}. - {b}<br><a href='/v/{n}'>Verfügbarkeit in allen Zweigstellen prüfen</a></td><td>201{n}</td></tr>"),
    "Chinese catalogue": Site(BOOKS,
        "<p>检索到 <strong>{total}</strong> 条 题名=<font>river</font> 的结果</p><ol>{rows}</ol>" + FACETS,
        "<li class='book_list_info'><h3><span>中文图书</span><a href='/r/{n}'>{title}</a> I247.5/{n}</h3><p><span>馆藏复本：3<br>可借复本：2</span>{a}<br>{b} 201{n}<br><a href='/r/{n}'>馆藏</a></p></li>"),
    "catalogue with spoken copies": Site(BOOKS,
        "<span>1 to {size} of {total} results</span><ul class='results'>{rows}</ul>",
        "<li><h2 class='cp-title'><a href='/r/{n}'><span class='title-content'>{title}</span><span class='cp-screen-reader-message'>{title}, Book</span></a></h2><span>by <a href='/s?a={n}'>{a}</a></span><div><a href='/r/{n}'>Book, 201{n}. Call number: 551 OKA</a><span>All copies in use</span><span>Holds: 3 on 12 copies</span></div></li>"),
    "catalogue with tabs of counts": Site(BOOKS,
        "<ul><li class='active'><a href='?t=b'>Catalogue</a></li><li><a href='?t=a'>Articles (48,120 results)</a></li></ul><h2>{total} results</h2><div>{rows}</div>",
        "<div><h3><a href='/r/{n}'>{title}</a></h3><p>{a}</p><p>{b}, 201{n}</p><p>3 editions</p></div>"),
    "shop with a shelf before the records": Site(BOOKS,
        "<div class='top'>" + each(CARD, 10) + "</div><h1>Zoekresultaten voor 'river'</h1><p>{total} resultaten</p><ul>{rows}</ul>",
        "<li><a href='/r/{n}'><img src='c.jpg'></a><ul><li><a href='/w/{n}'>{a}</a></li></ul><a href='/r/{n}'>{title}</a><ul><li>Engels</li><li>Paperback</li><li>97801414395{n}8</li></ul><p>" + PROSE + "… <a href='/r/{n}'>Meer</a></p><span>1{n},99</span></li>"),
    "shop without a word of the query": Site([(name, "Jo Writer", "Faber") for name in OTHERS],
        FACETS + "<h1>Résultats pour « river »</h1><p>Il y a {total} produits.</p><div>{rows}</div>",
        "<div class='product'><article><a href='/r/{n}'><img src='c.jpg'></a><a href='#'>Aperçu rapide</a><h2 class='h3 product-title'><a href='/r/{n}'>{title}</a></h2><span class='price'>1{n},00 €</span><ul><li>Nouveau</li></ul></article></div>"),
    "shop of sellers' copies": Site(BOOKS,
        "<h1>river <span>({total} results)</span></h1><ul>{rows}</ul>",
        "<li><div><a href='/img/{n}'>Stock Image</a></div><div><h2><a href='/r/{n}'><span>{title}</span></a></h2><p><strong>{a}</strong></p><p>Published by {b}, 199{n}</p><p>Seller: <a href='/sf/{n}'>The Old Mill Bookshop of {b}</a>, Hay, United Kingdom</p><p>Condition: Good. " + PROSE + ".</p><a href='/ask/{n}'>Contact seller</a></div><div><h3>Buy Used</h3><p>£ {n}.50</p></div></li>"),
    "shop in Turkish": Site(BOOKS,
        "<h1>river için {total} ürün bulundu</h1><div>{rows}</div>",
        "<div class='product-cr'><div class='image'><a href='/r/{n}'><img src='c.jpg'></a></div><div class='name'><a href='/r/{n}'><span>{title}</span></a></div><div class='publisher'><a href='/y/{n}'><span>{b}</span></a></div><div class='author'><a href='/z/{n}'><span>{a}</span></a></div><div class='price'>1{n}5,00 TL</div></div>"),
    "shop with utility classes only": Site(BOOKS,
        "<div class='flex'><div class='w-64'>" + FACETS + "</div><div class='flex-1'><div class='text-sm'>Showing {size} of {total}</div><div class='grid grid-cols-4'>{rows}</div></div></div>",
        "<div class='group relative'><div class='aspect-square'><img alt='{title}' src='c.jpg'></div><div class='mt-4 flex'><div><p class='text-sm'>{a}</p><p class='text-sm line-clamp-2'><a href='/r/{n}'>{title}</a></p></div><p class='text-lg font-bold'>$1{n}.00</p></div></div>"),
    "board with featured jobs first": Site(JOBS,
        "<h1>{total} river jobs</h1><div><h2>Featured employers</h2>" + each("<div><a href='/e/{n}'><img src='l.png'></a><h3><a href='/e/{n}'>{name} River Trust</a></h3><p>{n} open jobs</p></div>", 4) + "</div><ul>{rows}</ul>",
        "<li class='lister__item'><h3><a href='/r/{n}'><span>{title}</span></a></h3><ul><li>{b}</li><li>£3{n},000 per year</li><li>{a}</li></ul><p>" + PROSE + "</p><ul><li><a href='/r/{n}'>View details <span class='hidden'>{title}</span></a></li><li><a href='/in?save={n}'>Save</a></li></ul></li>"),
    "board with the company as heading": Site(JOBS,
        "<p>検索結果 {total}件</p><div>{rows}</div>",
        "<div class='cassette'><h3 class='cassette__name'>{a}</h3><p class='cassette__copy'><a href='/r/{n}'>{title}</a></p><table><tr><th>仕事内容</th><td>" + PROSE + "</td></tr><tr><th>勤務地</th><td>{b}</td></tr><tr><th>給与</th><td>月給2{n}万円</td></tr></table><a href='/r/{n}'>詳細を見る</a></div>"),
    "board with a button before the title": Site(JOBS,
        "<div class='postings-group'><div>{total} open roles</div>{rows}</div>",
        "<div class='posting'><div class='posting-apply'><a class='btn' href='/r/{n}'>Apply</a></div><a class='posting-title' href='/r/{n}'><h5>{title}</h5><div><span>Hybrid — </span><span>Full-time</span><span class='location'>{b}</span></div></a></div>"),
    "board with labelled headings": Site(JOBS,
        "<h1>Search Results Page 1 of 12</h1><p>We found {total} opportunities</p><div class='table'>{rows}</div>",
        "<div class='row'><div><span class='sr-only field-label'>Job Locations</span><span>UK-{b}</span></div><div class='title'><a href='/r/{n}' title='10{n} - {title}'><span class='sr-only field-label'>Title</span><h3>{title}</h3></a></div><div class='description'>" + PROSE + "...</div><dl><dt>ID</dt><dd>2025-10{n}</dd><dt>Category</dt><dd>Operations</dd></dl></div>"),
    "board in a grid of divs": Site(JOBS,
        "<div>Open positions ({total})</div><div><div class='r'><div>Role</div><div>Team</div><div>Location</div><div></div></div>{rows}</div>",
        "<div class='r'><div>{title}</div><div>{a}</div><div>{b}</div><div><a href='/r/{n}'>Apply</a></div></div>"),
    "board with a count in thousands": Site(JOBS,
        "<h1>Найдено {total} вакансии «river»</h1><div>{rows}</div><div><h3>Вакансии дня</h3>" + each("<div><a href='/v/{n}'>{name}</a><div>от 50 000 ₽</div><div>ООО Река, Москва</div></div>", 7) + "</div>",
        "<div><div><span>Сейчас смотрят {n} человека</span></div><h2><span><a href='/r/{n}'><span>{title}</span></a></span></h2><span>от 8{n} 000 ₽ за месяц</span><a href='/employer/{n}'>{a}</a><span>{b}</span><a href='/respond/{n}'>Откликнуться</a></div>"),
}  # fmt: skip

NOTHING = [
    "<h1>Sorry, we couldn't find anything for “river”</h1>",
    "<p>Zu Ihrer Suche nach river haben wir leider nichts gefunden.</p>",
    "<p>Aucune offre ne correspond à votre recherche river</p>",
    "<p>No hemos encontrado ofertas de river</p>",
    "<p>La ricerca di river non ha prodotto risultati</p>",
    "<p>Helaas, er zijn geen vacatures gevonden voor river</p>",
    "<p>Nie znaleźliśmy ofert pasujących do river</p>",
    "<p>По запросу river ничего не нашлось</p>",
    "<p>river に一致する商品はありませんでした</p>",
    "<p>'river'에 대한 검색결과가 없습니다.</p>",
    "<p>There are currently no open positions matching river.</p>",
    "<h1>river</h1><p>0 products</p>",
    "<h1>Search: river</h1><div class='search-empty-state'><p>Hmm, that one got away.</p></div>",
    "<h1>Haku: river</h1><p class='no-results'>Voi harmi, kokeile toista sanaa.</p>",
    "<table><tr><th>Title</th><th>Author</th></tr><tr><td colspan='2'>No data available in table</td></tr></table>",
]


def cluttered(content):
    return Page(
        "https://example.org/search?q=river",
        f"<html><head><title>Search</title></head><body>{MENU}<div>{content}</div>{FOOT}</body></html>",
    )


def cluttered_answer(name, size, total):
    """The site's page with `size` records, which states `total`."""
    site = SITES[name]
    rows = [
        site.row.format(n=n, title=title, a=a, b=b)
        for n, (title, a, b) in enumerate(site.records[:size], 1)
    ]
    parts = {"rows": "".join(rows), "first": "".join(rows[:2]), "rest": "".join(rows[2:])}
    return cluttered(site.frame.format(size=size, total=total, **parts))
