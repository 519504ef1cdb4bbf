import { html, render, useEffect, useState } from "/assets/preact-htm.js";

const api = (path, parameters = {}) =>
  fetch(`/api/${path}?${new URLSearchParams(parameters)}`, {
    headers: { Accept: "application/json" },
  }).then((response) => response.json());

function Choice({ label, options, value, onChoose }) {
  return html`<label>${label}${" "}
    <select value=${value} disabled=${!options.length} onChange=${(e) => onChoose(e.target.value)}>
      <option value="">Any</option>
      ${options.map((option) => html`<option value=${option}>${option}</option>`)}
    </select>
  </label>`;
}

function Results({ found, onMore }) {
  if (!found.total) return html`<p>No books found.</p>`;
  return html`<p>${found.total} books found</p>
    <ul class="books">
      ${found.items.map((book) => html`<li class="book" key=${book.id}>
        <h3><a href="/books/${book.id}">${book.title}</a></h3>
        <p>by <span class="author">${book.author}</span></p>
        <p>Year: ${book.year}</p>
        <p>ISBN: ${book.isbn}</p>
        <p class="price">${book.price}</p>
      </li>`)}
    </ul>
    ${found.hasMore && html`<button onClick=${onMore}>Load more</button>`}`;
}

function Search() {
  const [words, setWords] = useState("");
  const [subject, setSubject] = useState("");
  const [author, setAuthor] = useState("");
  const [subjects, setSubjects] = useState([]);
  const [authors, setAuthors] = useState([]);
  const [found, setFound] = useState(null);
  useEffect(() => void api("subjects").then(setSubjects), []);
  useEffect(() => {
    setAuthor("");
    if (subject) api("authors", { subject }).then(setAuthors);
    else setAuthors([]);
  }, [subject]);
  const load = async (asked, page, before) => {
    const answer = await api("books", { ...asked, page });
    setFound({ ...answer, asked, items: [...before, ...answer.items] });
  };
  const search = () => load({ q: words, subject, author }, 1, []);
  return html`<div class="finder">
      <input type="search" placeholder="Search books by title or author" value=${words}
        onInput=${(e) => setWords(e.target.value)}
        onKeyDown=${(e) => e.key === "Enter" && search()} />
      <${Choice} label="Subject" options=${subjects} value=${subject} onChoose=${setSubject} />
      <${Choice} label="Author" options=${authors} value=${author} onChoose=${setAuthor} />
      <button onClick=${search}>Search</button>
    </div>
    ${found && html`<${Results} found=${found}
      onMore=${() => load(found.asked, found.page + 1, found.items)} />`}`;
}

function Book({ id }) {
  const [book, setBook] = useState(null);
  useEffect(() => void api("book", { id }).then(setBook), [id]);
  return book && html`<h2>${book.title}</h2>
    <dl>${["author", "year", "subject", "isbn", "price"].map(
      (key) => html`<dt>${key}</dt><dd>${book[key]}</dd>`)}</dl>`;
}

const id = location.pathname.split("/")[2];
render(
  html`<header><h1><a href="/">Lantern Books</a></h1></header>
    <main>${id ? html`<${Book} id=${id} />` : html`<${Search} />`}</main>`,
  document.getElementById("app"),
);
