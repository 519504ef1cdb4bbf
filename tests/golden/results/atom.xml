<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:os="http://a9.com/-/spec/opensearch/1.1/" xmlns:dc="http://purl.org/dc/terms/">
<title>Search: river</title><os:totalResults>64</os:totalResults><link rel="next" href="/opds?q=river&amp;start=6"/>
<entry>
  <title>The River Road</title><id>urn:isbn:9780140430004</id><link href="https://books.example/book/101"/>
  <author><name>Helen Marsh</name></author><dc:issued>1998</dc:issued><updated>2024-01-05T10:00:00Z</updated>
  <summary>A book by Helen Marsh, first published in 1998.</summary>
</entry>
<entry>
  <title>A Bend in the Cold River</title><id>urn:isbn:9780140430370</id><link href="https://books.example/book/102"/>
  <author><name>Tomas Okafor</name></author><dc:issued>2004</dc:issued><updated>2024-01-05T10:00:00Z</updated>
  <summary>A book by Tomas Okafor, first published in 2004.</summary>
</entry>
<entry>
  <title>River Birds of Europe</title><id>urn:isbn:9780140430745</id><link href="https://books.example/book/103"/>
  <author><name>Ingrid Dahl</name></author><dc:issued>2015</dc:issued><updated>2024-01-05T10:00:00Z</updated>
  <summary>A book by Ingrid Dahl, first published in 2015.</summary>
</entry>
<entry>
  <title>Down the River at Night</title><id>urn:isbn:9780140431117</id><link href="https://books.example/book/104"/>
  <author><name>Peter Lowell</name></author><dc:issued>1976</dc:issued><updated>2024-01-05T10:00:00Z</updated>
  <summary>A book by Peter Lowell, first published in 1976.</summary>
</entry>
<entry>
  <title>Maps of a Lost River</title><id>urn:isbn:9780140431483</id><link href="https://books.example/book/105"/>
  <author><name>Amira Haddad</name></author><dc:issued>2021</dc:issued><updated>2024-01-05T10:00:00Z</updated>
  <summary>A book by Amira Haddad, first published in 2021.</summary>
</entry>
</feed>
