// Sorts and filters each table of items. Without scripts, the tables show every row, the flagged ones first.
for (const section of document.querySelectorAll(".sortable")) {
  const body = section.querySelector("tbody");
  const rows = [...body.rows];
  const [search, verdict] = section.querySelectorAll("input, select");
  section.querySelector(".controls").hidden = false;

  function filter() {
    const words = search.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = !row.textContent.toLowerCase().includes(words) || !["", row.dataset.verdict].includes(verdict.value);
    }
    section.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} items shown`;
  }
  search.addEventListener("input", filter);
  verdict.addEventListener("change", filter);
  filter();

  const headers = [...section.querySelectorAll("th")];
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  headers.forEach((header, column) => {
    header.querySelector("button").addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const isText = header.classList.contains("text");
      const key = (row) => (isText ? row.cells[column].textContent : parseFloat(row.cells[column].textContent));
      // Cells with no number go last, whichever way the numbers run.
      rows.sort((one, other) =>
        isText ? sign * byText(key(one), key(other)) : isNaN(key(one)) - isNaN(key(other)) || sign * (key(one) - key(other)) || 0,
      );
      body.replaceChildren(...rows);
    });
  });
}
