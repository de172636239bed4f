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

// Letter case, accents, the signs between words and their order are hard to remember, and to type.
// Chinese, Japanese and Korean names are written with or without spaces, so each sign is a word.
const SIGN = "[\\p{sc=Han}\\p{sc=Hangul}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{Extended_Pictographic}]";
const WORD = new RegExp(`${SIGN}|\\p{N}+|(?:(?!${SIGN})\\p{L})+`, "gu");
const UNACCENTED = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };

function wordsOf(text) {
  const bare = text.replace(/['’‘ʼ`´]/g, "").normalize("NFKD").replace(/\p{M}/gu, "").normalize();
  const plain = [...bare.toLowerCase()].map((letter) => UNACCENTED[letter] ?? letter).join("");
  return plain.match(WORD) ?? [];
}

// How well a label answers a search: 3 is the whole label, 2 and 1 a part, and 0 not at all.
function fit(label, typed) {
  const [own, wanted] = [wordsOf(label), wordsOf(typed)];
  if (!wanted.length) return Number(typed !== "" && label.includes(typed));
  const [joined, sorted] = [(words) => words.join(""), (words) => [...words].sort().join(" ")];
  if (joined(own) === joined(wanted) || sorted(own) === sorted(wanted)) return 3;
  if (!wanted.every((word) => joined(own).includes(word))) return 0;
  // "team 4" is more likely to mean team 4 than team 14.
  return wanted.every((word) => isNaN(word) || own.includes(word)) ? 2 : 1;
}

// Shows a place, and gives the element that now has the focus, so that the keys go on from there.
function goTo(place) {
  place.closest("details")?.setAttribute("open", "");
  const box = place.closest(".box");
  if (box) box.scrollLeft = 0;
  // In the map, an entrant looks for the opponents that it does worst against.
  const worst = place.dataset.worst && place.cells[Number(place.dataset.worst) + 1];
  if (worst) worst.click();
  const focus = worst ? box : place;
  if (!worst) place.tabIndex = -1;
  focus.focus({ preventScroll: true });
  (worst || place).scrollIntoView({ block: "center", inline: "nearest" });
  place.closest(".long .box")?.scrollIntoView({ block: "center" });
  return focus;
}

function makeSearchable(input, next, count) {
  const places = all("[data-entry]");
  const labels = new Map(places.map((place) => [place.dataset.entry, labelIn(place)]));
  let visited = -1;
  let reached = null;

  function mark() {
    const typed = input.value.trim();
    const fits = [...labels].map(([entry, label]) => [entry, fit(label, typed)]);
    const best = Math.max(1, ...fits.map(([, level]) => level));
    const found = new Set(fits.filter(([, level]) => level === best).map(([entry]) => entry));
    for (const place of places) place.classList.toggle("found", found.has(place.dataset.entry));
    count.value = typed && `${found.size || "None"} found`;
    next.hidden = !found.size;
    visited = -1;
    for (const box of all(".long .box")) {
      const row = box.querySelector("tbody .found");
      if (row) box.scrollTop = row.offsetTop - box.clientHeight / 2;
    }
  }

  function visitNext() {
    const stops = all("main .found:not(thead *)");
    if (stops.length) reached = goTo(stops[++visited % stops.length]);
  }

  input.addEventListener("input", mark);
  next.addEventListener("click", visitNext);
  document.addEventListener("keydown", ({ key, target, isComposing }) => {
    // While a Chinese name is being composed, Enter only confirms its signs.
    if (key === "Enter" && !isComposing && (target === input || target === reached)) visitNext();
  });
}

const byId = (id) => document.getElementById(id);
const board = offer(byId("json")).then(async (file) => JSON.parse(await file.text()));
offer(byId("csv"));
all(".sortable").forEach(makeSortable);
makeSearchable(byId("search"), byId("next"), byId("matches"));
