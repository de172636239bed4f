"use strict";

const byName = new Intl.Collator("en", { numeric: true }).compare;
const nameIn = (cell) => cell.querySelector("bdi").textContent;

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
      if (heading.classList.contains("name")) return sign * byName(nameIn(a), nameIn(b));
      const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
      // A row without a figure comes last in either order.
      return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
    });
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", order);
    table.tBodies[0].append(...rows);
  }

  for (const heading of headings) {
    if (heading.dataset.first) heading.addEventListener("click", () => sortBy(heading));
  }
}

// A tooltip is out of reach of a finger or a keyboard, so the chosen cell is also spelt out.
function makeReadable(table) {
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  let chosen = table.rows[1].cells[1];

  function choose(cell) {
    if (!cell?.matches("tbody td")) return;
    chosen.classList.remove("chosen");
    chosen = cell;
    chosen.classList.add("chosen");
    const entry = nameIn(cell.parentElement);
    const opponent = nameIn(table.rows[0].cells[cell.cellIndex]);
    document.getElementById("readout").textContent = cell.title
      ? `${entry} wins ${cell.textContent}% (${cell.title}) among copies of ${opponent}.`
      : `${entry} wins the fair share among copies of itself.`;
  }

  table.addEventListener("pointermove", (event) => choose(event.target));
  table.addEventListener("click", (event) => choose(event.target));
  table.addEventListener("keydown", (event) => {
    if (!(event.key in steps)) return;
    event.preventDefault();
    const [down, right] = steps[event.key];
    choose(table.rows[chosen.parentElement.rowIndex + down]?.cells[chosen.cellIndex + right]);
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  });
}

document.querySelectorAll(".sortable").forEach(makeSortable);
document.querySelectorAll(".heat").forEach(makeReadable);
