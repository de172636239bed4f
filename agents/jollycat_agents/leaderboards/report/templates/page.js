"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byName = new Intl.Collator("en", { numeric: true }).compare;

// A label that was cut to fit has its whole text as a title.
function labelIn(element) {
  const label = element.querySelector("bdi");
  return label.title || label.textContent;
}

async function offer(link) {
  const bytes = Uint8Array.from(atob(link.dataset.packed), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const file = await new Response(stream).blob();
  link.href = URL.createObjectURL(file);
  return file;
}

function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  // Every sort starts from the order of rank, which therefore settles ties.
  const ranked = [...table.tBodies[0].rows];

  function sortBy(heading) {
    const opposite = { ascending: "descending", descending: "ascending" };
    const order = opposite[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
    const sign = order === "ascending" ? 1 : -1;
    const rows = [...ranked].sort((...pair) => {
      const [a, b] = pair.map((row) => row.cells[heading.cellIndex]);
      if (heading.classList.contains("name")) return sign * byName(labelIn(a), labelIn(b));
      const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
      // A row without a figure comes last in either order.
      return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
    });
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    for (const cell of all("[data-heading]", table)) {
      cell.classList.toggle("sorted", cell.dataset.heading === heading.textContent);
    }
    table.tBodies[0].append(...rows);
  }

  for (const heading of headings) {
    if (heading.dataset.first) heading.addEventListener("click", () => sortBy(heading));
  }
  // A browser leaves a focused button where it is as long as any of it shows.
  table.addEventListener("keyup", ({ key, target }) => {
    if (key === "Tab") target.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

function makeSearchable(input, next, count) {
  // Letter case, accents and the signs between words are hard to remember, and to type.
  const plain = (text) =>
    text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\s_-]+/g, " ").trim().toLowerCase();
  const places = all("[data-entry]");
  const labels = new Map(places.map((place) => [place.dataset.entry, plain(labelIn(place))]));
  let visited = -1;

  function mark() {
    const wanted = plain(input.value);
    const near = [...labels].filter(([, label]) => wanted && label.includes(wanted));
    const same = near.filter(([, label]) => label === wanted);
    const found = new Set((same.length ? same : near).map(([entry]) => entry));
    for (const place of places) place.classList.toggle("found", found.has(place.dataset.entry));
    count.value = wanted && `${found.size || "None"} found`;
    next.hidden = !found.size;
    visited = -1;
    for (const box of all(".long .box")) {
      const row = box.querySelector("tbody .found");
      if (row) box.scrollTop = row.offsetTop - box.clientHeight / 2;
    }
  }

  function visitNext() {
    const stops = all("main .found:not(thead *)");
    if (!stops.length) return;
    const stop = stops[++visited % stops.length];
    stop.closest("details")?.setAttribute("open", "");
    // In the map, the entry's row and its column cross on the diagonal.
    const crossing = stop.closest(".heat") && stop.cells[stop.sectionRowIndex + 1];
    (crossing ?? stop).scrollIntoView({ block: "center", inline: crossing ? "center" : "nearest" });
    stop.closest(".long .box")?.scrollIntoView({ block: "center" });
  }

  input.addEventListener("input", mark);
  input.addEventListener("keydown", (event) => event.key === "Enter" && visitNext());
  next.addEventListener("click", visitNext);
}

const byId = (id) => document.getElementById(id);
const board = offer(byId("json")).then(async (file) => JSON.parse(await file.text()));
offer(byId("csv"));
all(".sortable").forEach(makeSortable);
makeSearchable(byId("search"), byId("next"), byId("matches"));
