// The page is one streamed response: each snapshot of the search ends with <snapshot-end>.
"use strict";

document.documentElement.classList.add("scripted");

const live = (selector) => document.querySelector(`.live ${selector}`);
let heldHits = null;
let hasEnded = false;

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
    if (hits) offerHits(hits);
    showFrame(snapshot);
    if (holder.matches(".last")) end(summary);
    else live(".summary").textContent = summary;
    holder.remove();
  }
});

// The page behind the link has the same hits in the same order, and more below.
async function showMore(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  link.textContent = "Looking for more results…";
  const text = await fetch(link.href).then((reply) => reply.text()).catch(() => "");
  const snapshot = new DOMParser().parseFromString(text, "text/html").querySelector(".last");
  const hits = snapshot?.querySelector(".hits");
  if (!hits) {
    link.ariaBusy = null;
    link.textContent = "The search broke off. Try again";
    return;
  }
  // Earlier hits may have grown by a source, so the one that is being read is put back in place.
  const before = [...live(".hits").children];
  const read = before.find((hit) => hit.getBoundingClientRect().bottom > 0);
  const top = read?.getBoundingClientRect().top;
  const hadFocus = document.activeElement === link;
  heldHits = hits;
  showHeldHits();
  showFrame(snapshot);
  end(snapshot.querySelector(".summary").textContent);
  const same = read && document.getElementById(read.id);
  if (same && top < 0) scrollBy(0, same.getBoundingClientRect().top - top);
  const next = live(`.hits > :nth-child(${before.length + 1}) a`) ?? live(".more");
  if (hadFocus) next?.focus({ preventScroll: true });
  history.replaceState(null, "", link.pathname + link.search);
}

document.addEventListener("click", (event) => {
  if (event.target.matches(".more") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    showMore(event.target);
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
