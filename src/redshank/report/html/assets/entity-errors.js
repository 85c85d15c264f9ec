const filters = [...document.querySelectorAll(".errors select")];

function applyFilters() {
  const errors = [...document.querySelectorAll(".errors li")];
  for (const error of errors) {
    error.hidden = filters.some(({ id, value }) => value && error.dataset[id] !== value);
  }
  const shown = errors.filter((error) => !error.hidden).length;
  byId("shown").textContent = `${thousands(shown)} of ${thousands(errors.length)}`;
}

for (const filter of filters) filter.addEventListener("change", applyFilters);
if (filters.length) applyFilters();
