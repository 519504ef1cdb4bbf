"""A record without a link is known again, whatever has happened to it between two syncs."""

from dataclasses import replace

from pytest_twisted import ensureDeferred

from tests.sync.shop import Nights, Shop, all_new, books


def keys_in(nights):
    return {line["title"]: line["key"] for line in nights.lines}


@ensureDeferred
async def test_it_comes_back_at_another_price(serve):
    shop = Shop(books(13), link=None)
    nights = await Nights.of(serve(shop))
    await nights.sync()
    keys, book = keys_in(nights), shop.books.pop()
    assert await nights.sync() == [("gone", book.title)]
    shop.books.append(replace(book, price=99.0))
    await nights.sync()
    assert keys_in(nights) == {book.title: keys[book.title]}


@ensureDeferred
async def test_a_new_price_brings_it_into_a_saved_search(serve):
    shop, cheap = Shop(books(13), link=None), {"field.price": "..9"}
    nights = await Nights.of(serve(shop))
    await nights.sync()
    keys, book, other = keys_in(nights), shop.books[10], shop.books[11]
    await nights.sync(**cheap)
    shop.reprice(10, 1.0)
    shop.books.append(replace(other, price=2.0))
    assert await nights.sync(**cheap) == all_new([book, other])
    assert [keys_in(nights)[b.title] == keys[b.title] for b in (book, other)] == [True, False]
    assert await nights.sync() == [("changed", book.title), ("new", other.title)]
    assert await nights.sync(**cheap) == []


@ensureDeferred
async def test_twins_that_leave_a_saved_search_are_not_gone(serve):
    shop = Shop(books(13), link=None)
    shop.books.insert(0, shop.books[0])
    nights, cheap = await Nights.of(serve(shop)), {"field.price": "..9"}
    assert await nights.sync(**cheap) == all_new(shop.books[:5])
    shop.reprice(0, 50.0)
    shop.reprice(1, 50.0)
    assert await nights.sync(**cheap) == [("changed", shop.books[0].title)] * 2
