// The page is one streamed response: each snapshot of the search ends with <snapshot-end>.
"use strict";

document.documentElement.classList.add("scripted");

const live = (selector) => document.querySelector(`.live ${selector}`);
let heldHits = null;
let hasEnded = false;
// Where the reader was, if they have come by "Look for more results".
let arrival = null;
try {
  arrival = JSON.parse(sessionStorage.place ?? "null");
  sessionStorage.removeItem("place");
} catch {
  // Storage is blocked, so that link is followed as it stands.
}

function isBeingRead(list) {
  const selection = getSelection();
  return list.childElementCount > 0 && (
    list.contains(document.activeElement)
    || list.getBoundingClientRect().top < 0
    || (!selection.isCollapsed && selection.containsNode(list, true))
  );
}

function showHeldHits() {
  if (heldHits) live(".hits").replaceChildren(...heldHits.childNodes);
  heldHits = null;
  document.getElementById("update").hidden = true;
}

function offerHits(hits) {
  const list = live(".hits");
  heldHits = hits.innerHTML === list.innerHTML ? null : hits;
  const isSourceInFocus = live(".sources").contains(document.activeElement);
  if (heldHits && (isBeingRead(list) || (isSourceInFocus && list.childElementCount > 0))) {
    document.getElementById("update").hidden = false;
  } else {
    showHeldHits();
  }
}

function readingPlace() {
  const hits = [...live(".hits").children];
  const read = hits.find((hit) => hit.getBoundingClientRect().bottom > 0);
  return read && { id: read.id, top: read.getBoundingClientRect().top, count: hits.length };
}

// The order is kept, but a hit may have grown by a source, so the one in view is put back.
function extendHits(hits, place) {
  live(".hits").replaceChildren(...hits.childNodes);
  const read = document.getElementById(place.id);
  if (read) scrollBy(0, read.getBoundingClientRect().top - place.top);
  if (document.activeElement === document.body) {
    live(`#result-${arrival.count + 1} a`)?.focus({ preventScroll: true });
  }
}

// Rows keep their place and their link, which may have the focus.
function showSources(rows) {
  const list = live(".sources ul");
  const shown = new Map([...list.children].map((row) => [row.dataset.id, row]));
  for (const row of rows) {
    const old = shown.get(row.dataset.id);
    if (old) old.querySelector(".state").replaceWith(row.querySelector(".state"));
    else list.append(row);
  }
  // Another form may have stood in for a source's first.
  const ids = new Set([...rows].map((row) => row.dataset.id));
  for (const [id, row] of shown) if (ids.size && !ids.has(id)) row.remove();
}

function end(summary) {
  hasEnded = true;
  live(".summary").textContent = summary;
  const hint = heldHits ? " A button before the list shows the updated results." : "";
  document.getElementById("announcer").textContent = summary + hint;
}

// All but the hits.
function showFrame(snapshot) {
  showSources(snapshot.querySelectorAll(".sources li"));
  for (const part of [".notes", ".onward"]) {
    const shown = snapshot.querySelector(part);
    if (shown) live(part).replaceWith(shown);
  }
}

customElements.define("snapshot-end", class extends HTMLElement {
  connectedCallback() {
    const holder = this.previousElementSibling;
    const snapshot = holder.content ?? holder;
    const summary = snapshot.querySelector(".summary").textContent;
    const hits = snapshot.querySelector(".hits");
    const isAnew = snapshot.querySelector(".notes .notice");
    const place = arrival && !isAnew && (readingPlace() ?? arrival);
    showFrame(snapshot);
    live(".summary").textContent = summary;
    if (hits && place) extendHits(hits, place);
    else if (hits) offerHits(hits);
    if (holder.matches(".last")) end(summary);
    holder.remove();
  }
});

document.addEventListener("click", (event) => {
  if (event.target.matches(".more") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    sessionStorage.place = JSON.stringify(readingPlace());
    event.preventDefault();
    location.replace(event.target.pathname + event.target.search);
  } else if (event.target.matches("#update, a[href='#results']")) {
    // A fragment in the address would pull the focus back when the response ends.
    event.preventDefault();
    showHeldHits();
    document.getElementById("results").focus();
  }
});

// A date means stored records, so the two controls are kept in step.
document.addEventListener("change", ({ target }) => {
  if (target.name === "since" && target.value) target.form.stored.checked = true;
  if (target.name === "stored" && !target.checked) target.form.since.value = "";
});

document.addEventListener("readystatechange", () => {
  if (live(".summary") && !hasEnded) end("The search broke off. Reload to try again.");
});

// Empty fields would only clutter the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
