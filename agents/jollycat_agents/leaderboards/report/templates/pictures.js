
// A tooltip is out of reach of a finger or a keyboard, so the chosen cell is spelt out beside it.
const readout = byId("readout");
let chosen = null;

function choose(cell, words = "") {
  chosen?.classList.remove("chosen");
  chosen = cell;
  chosen?.classList.add("chosen");
  readout.textContent = words;
  placeReadout();
}

function placeReadout() {
  if (!chosen) return;
  const [cell, own, gap] = [chosen.getBoundingClientRect(), readout.getBoundingClientRect(), 8];
  const { clientWidth, clientHeight } = document.documentElement;
  const centred = cell.left + (cell.width - own.width) / 2;
  const onTop = document.elementFromPoint(cell.left + cell.width / 2, cell.top + cell.height / 2);
  readout.style.opacity = Number(onTop === chosen); // its cell may have scrolled out of sight
  const fitsBelow = cell.bottom + own.height + 2 * gap < clientHeight;
  readout.style.left = `${Math.max(gap, Math.min(centred, clientWidth - own.width - gap))}px`;
  readout.style.top = `${fitsBelow ? cell.bottom + gap : cell.top - own.height - gap}px`;
}

// `tell` gives the words for a row and a column, which count from 0 and leave out the headings.
function makeReadable(table, tell) {
  const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const frame = table.parentElement;
  let last = table.rows[1].cells[1];

  async function read(cell) {
    if (!cell?.matches("tbody td")) return;
    last = cell;
    choose(cell, tell((await board).entries, cell.parentElement.rowIndex - 1, cell.cellIndex - 1));
  }

  function stepTo(cell) {
    read(cell);
    last.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  const leave = () => table.contains(chosen) && choose(null);
  const ofMouse = (act) => (event) => event.pointerType === "mouse" && act(event.target);
  table.addEventListener("pointermove", ofMouse(read));
  table.addEventListener("pointerleave", ofMouse(leave));
  table.addEventListener("click", (event) => read(event.target));
  frame.addEventListener("focus", () => frame.matches(":focus-visible") && stepTo(last));
  frame.addEventListener("blur", leave);
  frame.addEventListener("keydown", (event) => {
    if (event.key === "Escape") leave();
    if (!(event.key in steps)) return;
    event.preventDefault();
    const [down, right] = steps[event.key];
    stepTo(table.rows[last.parentElement.rowIndex + down]?.cells[last.cellIndex + right]);
  });
}

for (const table of all(".heat")) {
  const percent = (rate) => (100 * rate).toFixed(table.dataset.places);
  makeReadable(table, (entries, row, column) => {
    const [entry, opponent] = [table.rows[row + 1], table.rows[0].cells[column + 1]].map(labelIn);
    if (row === column) return `${entry} wins the fair share among copies of itself.`;
    const { win_rate, ci95 } = entries[row].head_to_head[entries[column].name];
    const interval = ci95.map(percent).join(" to ");
    return `${entry} wins ${percent(win_rate)}% (${interval}) among copies of ${opponent}.`;
  });
}

for (const figure of all(".charts figure")) {
  const leader = figure.parentElement.firstElementChild;
  makeReadable(figure.querySelector("table"), (entries, row, card) => {
    const chart = (of) => entries[of.dataset.entry].chart;
    const chance = (of) => `${Number((100 * chart(of)[row][card]).toFixed(1))}%`;
    const seat = row === chart(figure).length - 1 ? "As dealer" : `In position ${row + 1}`;
    const own = `${seat} with card ${card}, ${labelIn(figure)} exchanges ${chance(figure)} of the time.`;
    return figure === leader ? own : `${own} The leader: ${chance(leader)}.`;
  });
}

document.addEventListener("scroll", placeReadout, { capture: true, passive: true });
