"use strict";

// The small charts of shares. They zoom together, and change to a finer period as they do.
(() => {
  const { levels, peaks, units, posts, axis } = JSON.parse(document.getElementById("timeline").textContent);
  const charts = [...document.querySelectorAll(".small-chart")];
  const [DAY, MOST_POINTS, ENOUGH_POSTS, DAYS_AROUND] = [86400000, 205, 30, 21];
  const coarsest = levels.at(-1);
  const whole = [coarsest.starts[0], coarsest.ends.at(-1)];
  const dateOf = (day) => new Date(day * DAY).toISOString().slice(0, 10);
  const dayOf = (text) => Date.parse(`${text.slice(0, 10)}T00:00Z`) / DAY;
  const percent = (value) => `${(value / 100).toFixed(1)}%`;
  const font = { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#1f2933" };

  function levelFor([from, to]) {
    const fits = (level) =>
      (to - from) / (level.ends[0] - level.starts[0]) <= MOST_POINTS &&
      level.starts[0] <= Math.max(from, coarsest.ends[0]); // a very long corpus has only its latest days
    return levels.find(fits) ?? coarsest;
  }

  // One step for each period, and a break where a period has no posts.
  function steps(level, places, valueAt) {
    const [x, y] = [[], []];
    for (const at of places) {
      if (x.length && level.starts[at] !== level.ends[at - 1]) x.push(null), y.push(null);
      x.push(dateOf(level.starts[at]), dateOf(level.ends[at]));
      y.push(valueAt(at), valueAt(at));
    }
    return { x, y, mode: "lines", hoverinfo: "skip" };
  }

  function bars(level, places, base, top, colour) {
    return {
      type: "bar",
      x: places.map((at) => dateOf(level.starts[at])),
      width: places.map((at) => (level.ends[at] - level.starts[at]) * DAY),
      base: places.map(base),
      y: places.map((at) => top(at) - base(at)),
      offset: 0,
      marker: { color: colour },
      hoverinfo: "text",
      textposition: "none",
    };
  }

  function periodName(level, at) {
    return dateOf(level.starts[at]).slice(0, { month: 7, year: 4 }[level.unit] ?? 10);
  }

  function countTraces(level, places) {
    const text = places.map((at) => `${periodName(level, at)}<br>${posts}: ${level.posts[at].toLocaleString("en")}`);
    return { traces: [{ ...bars(level, places, () => 0, (at) => level.posts[at], "#9aa5b1"), text }], yaxis: {} };
  }

  function shareTraces(level, places, aspect) {
    const [share, low, high] = [level.share, level.low, level.high].map((rows) => rows[aspect]);
    // A period of two posts must not set the scale, so it counts by its lower limit.
    const sure = places.map((at) => (level.posts[at] >= ENOUGH_POSTS ? share[at] : low[at]));
    const top = Math.min(1.05, (1.3 * Math.max(...sure, 100)) / 10000);
    const band = bars(level, places, (at) => low[at] / 10000, (at) => high[at] / 10000, "#c9dbf0");
    band.text = places.map(
      (at) =>
        `${periodName(level, at)}<br>${percent(share[at])} (${percent(low[at])}–${percent(high[at])})` +
        `<br>${posts}: ${level.posts[at].toLocaleString("en")}`,
    );
    const line = { ...steps(level, places, (at) => share[at] / 10000), line: { color: "#2563a8", width: 1.3 } };
    const own = peaks.map((peak, number) => ({ ...peak, number })).filter((peak) => peak.chart === aspect);
    const marks = {
      mode: "markers",
      x: own.map((peak) => dateOf((peak.first + peak.last + 1) / 2)),
      y: own.map(() => 0.93 * top),
      text: own.map((peak) => `${dateOf(peak.first)}<br>${peak.words}`),
      customdata: own.map((peak) => peak.number),
      marker: { symbol: "triangle-down", size: 12, color: "#d9730d" },
      hoverinfo: "text",
    };
    return { traces: [band, line, marks], yaxis: { range: [0, top], tickformat: "~%" } };
  }

  function draw(range) {
    const level = levelFor(range);
    const places = [...level.starts.keys()].filter((at) => level.ends[at] > range[0] && level.starts[at] < range[1]);
    document.getElementById("period").textContent = units[level.unit];
    document.getElementById("whole").hidden = range === whole;
    return charts.map((chart) => {
      const { aspect } = chart.dataset;
      const { traces, yaxis } = aspect ? shareTraces(level, places, +aspect) : countTraces(level, places);
      const grid = { gridcolor: "#e9edf2", zeroline: false };
      const layout = {
        font,
        height: 140,
        showlegend: false,
        hovermode: "closest",
        // A finger's drag scrolls the page.
        dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
        margin: { l: 44, r: 8, t: 4, b: 22 },
        xaxis: { ...axis, ...grid, range: range.map(dateOf), nticks: 4, tickangle: 0 },
        yaxis: { ...yaxis, ...grid, fixedrange: true, nticks: 4 },
      };
      const options = { displayModeBar: false, responsive: true, doubleClick: false, showTips: false };
      return Plotly.react(chart, traces, layout, options);
    });
  }

  function zoom(from, to) {
    if (to > from) draw([Math.max(from, whole[0]), Math.min(to, whole[1])]);
  }

  function showPeak(number, chart) {
    const panel = document.getElementById("chosen-peak");
    panel.replaceChildren(document.getElementById(`peak-${number}`).content.cloneNode(true));
    chart.closest("figure").after(panel);
    panel.hidden = false;
    zoom(peaks[number].first - DAYS_AROUND, peaks[number].last + DAYS_AROUND);
    panel.scrollIntoView({ block: "nearest" });
  }

  Promise.all(draw(whole)).then(() => {
    for (const chart of charts) {
      chart.on("plotly_click", ({ points: [point] }) => {
        if (point.customdata !== undefined) return showPeak(point.customdata, chart);
        const start = dayOf(point.x);
        const reach = Math.max(DAYS_AROUND, (2 * point.data.width[point.pointIndex]) / DAY);
        zoom(start - reach, start + 1.5 * reach);
      });
      chart.on("plotly_relayout", ({ "xaxis.range[0]": from, "xaxis.range[1]": to }) => {
        if (from) zoom(dayOf(from), dayOf(to) + 1);
      });
    }
  });
  document.getElementById("whole").addEventListener("click", () => {
    document.getElementById("chosen-peak").hidden = true;
    draw(whole);
  });
})();
