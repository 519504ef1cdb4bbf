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
}

function end(summary) {
  hasEnded = true;
  live(".summary").textContent = summary;
  const hint = heldHits ? " A button before the list shows the updated results." : "";
  document.getElementById("announcer").textContent = summary + hint;
}

customElements.define("snapshot-end", class extends HTMLElement {
  connectedCallback() {
    const holder = this.previousElementSibling;
    const snapshot = holder.content ?? holder;
    const summary = snapshot.querySelector(".summary").textContent;
    const hits = snapshot.querySelector(".hits");
    if (hits) offerHits(hits);
    showSources(snapshot.querySelectorAll(".sources li"));
    if (holder.matches(".last")) end(summary);
    else live(".summary").textContent = summary;
    holder.remove();
  }
});

document.addEventListener("click", (event) => {
  if (!event.target.matches("#update, a[href='#results']")) return;
  // A fragment in the address would pull the focus back when the response ends.
  event.preventDefault();
  showHeldHits();
  document.getElementById("results").focus();
});

document.addEventListener("readystatechange", () => {
  if (live(".summary") && !hasEnded) end("The search broke off. Reload to try again.");
});

// Empty fields would only clutter the address.
document.addEventListener("formdata", ({ formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
});
