"use strict";

const plain = (text) => text.normalize("NFKC").toLowerCase();

// A chart in a closed <details> has no width yet, so it is drawn when that opens.
function drawCharts() {
  const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#1f2933" };
  for (const chart of document.querySelectorAll(".chart:not(.js-plotly-plot)")) {
    if (chart.closest("details:not([open])")) continue;
    const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
    Plotly.newPlot(chart, data, { ...layout, font }, { displayModeBar: false, responsive: true });
  }
}

function makeSearchable(box) {
  const [input, output, body] = ["input", "output", "tbody"].map((tag) => box.querySelector(tag));
  const rows = [...body.rows];
  const cellsOf = (row, kind) => [...row.querySelectorAll(kind)].map((cell) => cell.textContent);
  const texts = rows.map((row) => plain(cellsOf(row, "td:not(.n)").join(" ")));
  const filter = () => {
    const words = plain(input.value).split(/\s+/).filter(Boolean);
    rows.forEach((row, at) => {
      const has = (word) => texts[at].includes(word) || row.cells[0].textContent === word;
      row.hidden = !words.every(has);
    });
    output.value = `${rows.filter((row) => !row.hidden).length} / ${rows.length}`;
  };
  input.addEventListener("input", filter);
  filter();

  box.querySelectorAll("th").forEach((title, at) => {
    const isNumber = title.classList.contains("n");
    const keyOf = (text) => (isNumber ? parseFloat(text.replaceAll(",", "")) || 0 : text);
    title.addEventListener("click", () => {
      const sign = title.ariaSort === "descending" ? 1 : -1;
      box.querySelectorAll("th").forEach((other) => (other.ariaSort = null));
      title.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [keyOf(row.cells[at].textContent), row]);
      keyed.sort(([a], [b]) => sign * ((a > b) - (a < b)));
      body.append(...keyed.map(([, row]) => row));
    });
  });
}

for (const section of document.querySelectorAll("section")) {
  const link = { href: `#${section.id}`, textContent: section.querySelector("h2").textContent };
  document.querySelector("nav").append(Object.assign(document.createElement("a"), link));
}
document.querySelectorAll(".searchable").forEach(makeSearchable);
document.addEventListener("toggle", drawCharts, true);
// Browsers leave closed folds, and the quotes in them, off the paper.
window.addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open])")];
  closed.forEach((fold) => (fold.open = true));
  drawCharts();
  const close = () => closed.forEach((fold) => (fold.open = false));
  window.addEventListener("afterprint", close, { once: true });
});
drawCharts();
