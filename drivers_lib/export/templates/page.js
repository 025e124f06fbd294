"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const sum = (values) => values.reduce((total, value) => total + value, 0);

// As `show.number`, for a Python format such as "+.1f" or ".0%".
function number(value, spec) {
  const [, digits, kind] = spec.match(/(?:\.(\d+))?([fd%])$/) ?? [];
  const decimals = Number(digits ?? (kind === "d" ? 0 : 6));
  const precision = kind
    ? { minimumFractionDigits: decimals, maximumFractionDigits: decimals }
    : { maximumSignificantDigits: 4 };
  return value.toLocaleString("en-US", {
    ...precision,
    style: kind === "%" ? "percent" : "decimal",
    signDisplay: spec.includes("+") ? "exceptZero" : "negative",
    useGrouping: spec.includes(","),
  }).replace("-", "−");
}

// As `Response.at`.
function respond({ slope, thresholds, points, centres, shares }, shift) {
  return sum(centres.map((centre, group) => {
    const below = thresholds.map((cut) => 1 / (1 + Math.exp(slope * (centre + shift) - cut)));
    return shares[group] * sum(points.map((point, k) => point * ((below[k] ?? 1) - (below[k - 1] ?? 0))));
  }));
}

for (const form of all("form[data-record]")) {
  const { now, format, sliders, response } = JSON.parse(form.dataset.record);
  const inputs = all("input", form), [result, ...outputs] = all("output", form);
  const starts = inputs.map((input) => input.value);
  form.addEventListener("input", () => {
    const shift = sum(sliders.map((slider, k) => {
      const value = inputs[k].valueAsNumber, moved = inputs[k].value !== starts[k];
      outputs[k].value = moved ? number(value, slider.format) : outputs[k].defaultValue;
      return moved ? slider.effect * (value - slider.now) : 0;
    }));
    const change = response ? respond(response, shift) - respond(response, 0) : shift;
    result.value = change ? number(now + change, format) : result.defaultValue;
  });
  form.hidden = false;
}

// A heading's clicks sort one way, then the other, then restore the report's order.
for (const table of all("table[data-ranks]")) {
  const columns = JSON.parse(table.dataset.ranks), heads = all("th", table), rows = all("tbody tr", table);
  heads.forEach((head, column) => {
    if (!head.textContent) return;
    const button = document.createElement("button"), ranks = columns[column];
    const ways = head.matches(".number") ? ["descending", "ascending"] : ["ascending", "descending"];
    button.append(...head.childNodes);
    head.append(button);
    button.addEventListener("click", () => {
      const way = ways[ways.indexOf(head.getAttribute("aria-sort")) + 1], order = [...rows.keys()];
      heads.forEach((each) => each.removeAttribute("aria-sort"));
      if (way) {
        const sign = way === "ascending" ? 1 : -1;
        head.setAttribute("aria-sort", way);
        order.sort((a, b) => (ranks[a] === null) - (ranks[b] === null) || sign * (ranks[a] - ranks[b]));
      }
      table.tBodies[0].append(...order.map((row) => rows[row]));
    });
  });
}

// The style sheet shades an edge that hides something. This says so in words.
const widths = new ResizeObserver((entries) => requestAnimationFrame(() => {
  for (const { target } of entries) target.classList.toggle("more", target.scrollWidth > target.clientWidth + 1);
}));
all(".scroll").forEach((box) => widths.observe(box));
