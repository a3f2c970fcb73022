// Draws the report from the JSON that html.cc puts into the page. Text goes in only as text.
'use strict';

/**
 * @typedef {{title: string, rows: string[][], leftOut: number}} Table
 * @typedef {{name: string, nodes: number[], cost: ?number[]}} Group
 * @typedef {{span: number, step: number, groups: Group[], pending: number[], provisioned: number[],
 *            allocated: number[], waits: {label: string, pods: number}[]}} Course
 * @typedef {{total: number, entries: [number, string, string][]}} Timeline
 * @typedef {{name: string, x: number, y: number, onFrontier: boolean}} Point
 * @typedef {{title: string, subtitle: string, verdict: string, figures?: Table, above: Table[],
 *            course?: Course, timeline?: Timeline, points?: Point[], below: Table[]}} Report
 */

/** @type {any} Chart.js, which comes before this script. */
const Charts = Reflect.get(window, 'Chart');
const COLORS = ['#3b7dd8', '#e8883a', '#3fa66b', '#b05fc6', '#d1495b', '#2aa7b8', '#a68a2d', '#7d8694'];
const PAGE_SIZE = 100;

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {HTMLElement} parent @param {Tag} tag @param {string} text @param {string} className
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function add(parent, tag, text = '', className = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

/** @param {number} seconds @returns {string} As gpuscale writes it: "2d3h", "1m30s". */
function formatDuration(seconds) {
  let rest = Math.round(seconds);
  let text = '';
  for (const [unit, length] of Object.entries({d: 86400, h: 3600, m: 60, s: 1})) {
    if (rest >= length) text += Math.floor(rest / length) + unit;
    rest %= length;
  }
  return text || '0s';
}

/** @param {number} span @returns {number} A round distance between the ticks of a time axis. */
function tickFor(span) {
  const round = [1, 5, 15, 30, 60, 300, 900, 1800, 3600, 7200, 21600, 43200, 86400, 172800, 432000];
  return round.find((step) => span / step <= 10) || Math.ceil(span / 8640000) * 864000;
}

/** @param {HTMLElement} parent @param {Table} table */
function drawTable(parent, table) {
  const section = add(parent, 'section');
  add(section, 'h2', table.title);
  const body = add(add(section, 'div', '', 'scroll'), 'table');
  table.rows.forEach((cells, index) => {
    const row = add(body, 'tr');
    for (const cell of cells) add(row, index ? 'td' : 'th', cell, /^(PASS|FAIL|ERROR)$/.test(cell) ? cell : '');
  });
  if (table.leftOut) add(section, 'p', `... and ${table.leftOut} more; -o json has all.`, 'note');
}

/** @param {Table} figures Its last column is this run's, and one before it the baseline's. */
function drawFigures(figures) {
  for (const [name, ...values] of figures.rows.slice(1)) {
    const card = add(byId('figures'), 'div');
    add(card, 'dt', values.length > 1 ? `${name}, from ${values[0]}` : name);
    add(card, 'dd', values[values.length - 1]);
  }
}

/** @param {string} title @param {string} note @param {object} config */
function drawChart(title, note, config) {
  const section = add(byId('charts'), 'section');
  add(add(section, 'h2', title + ' '), 'small', note);
  const canvas = add(add(section, 'div', '', 'plot'), 'canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', title);
  new Charts(canvas, config);
}

/** @param {Course} course @param {(seconds: number) => void} onPick */
function drawCourse(course, onPick) {
  /** @param {string} label @param {number[]} values @param {number} color @param {boolean} isSum */
  const line = (label, values, color, isSum = false) => ({
    label,
    // A sum holds at the end of its interval, and any other value throughout it.
    data: (isSum ? [0, ...values] : [...values, ...values.slice(-1)])
        .map((y, i) => ({x: Math.min(i * course.step, course.span), y})),
    stepped: !isSum,
    borderColor: COLORS[color % COLORS.length],
    backgroundColor: COLORS[color % COLORS.length] + '66',
  });
  /** @param {string} title @param {string} note @param {object[]} lines @param {boolean} stacked */
  const overTime = (title, note, lines, stacked) => drawChart(title, note, {
    type: 'line',
    data: {datasets: lines.map((one, i) => ({...one, fill: stacked && i > 0 ? '-1' : 'origin'}))},
    options: {
      interaction: {mode: 'index', intersect: false},
      elements: {point: {radius: 0}, line: {borderWidth: 1.5}},
      scales: {
        x: {type: 'linear', min: 0, max: course.span,
          ticks: {stepSize: tickFor(course.span), includeBounds: false, maxRotation: 0, callback: formatDuration}},
        y: {stacked, beginAtZero: true, ticks: {precision: 0}},
      },
      plugins: {
        legend: {display: stacked || lines.length > 1},
        tooltip: {callbacks: {title: (/** @type {any[]} */ items) => formatDuration(items[0].parsed.x)}},
      },
      onClick: (/** @type {any} */ event) => onPick(event.chart.scales.x.getValueForPixel(event.x)),
    },
  });

  const step = formatDuration(course.step);
  overTime('Nodes by group', `the most in each ${step}; click for the decisions from there on`,
      course.groups.map((group, i) => line(group.name, group.nodes, i)), true);
  overTime('GPUs', `the mean of each ${step}`,
      [line('allocated', course.allocated, 2), line('provisioned', course.provisioned, 7)], false);
  overTime('Pending pods', `the most in each ${step}`, [line('pending', course.pending, 4)], false);
  overTime('Cost so far', course.groups.every((group) => group.cost) ? '' : 'of the groups that have a price',
      course.groups.flatMap((group, i) => group.cost ? [line(group.name, group.cost, i, true)] : []), true);
  drawChart('Waits', 'pods, by the time from submission to start', {
    type: 'bar',
    data: {
      labels: course.waits.map((bin) => bin.label),
      datasets: [{label: 'pods', data: course.waits.map((bin) => bin.pods), backgroundColor: COLORS[0]}],
    },
    options: {plugins: {legend: {display: false}}, scales: {y: {ticks: {precision: 0}}}},
  });
}

/** @param {Point[]} points */
function drawPoints(points) {
  const frontier = points.filter((point) => point.onFrontier).sort((a, b) => a.x - b.x);
  drawChart('Cost against wait', 'no variant beats one on the frontier in cost, wait and pods that never ran', {
    type: 'scatter',
    data: {datasets: [
      {label: 'on the frontier', data: frontier, showLine: true, borderColor: COLORS[2], backgroundColor: COLORS[2]},
      {label: 'others', data: points.filter((point) => !point.onFrontier), backgroundColor: COLORS[7]},
    ]},
    options: {
      elements: {point: {radius: 6, hoverRadius: 8}},
      scales: {
        x: {grace: '5%', title: {display: true, text: '95th-percentile wait, in seconds'}},
        y: {grace: '5%', title: {display: true, text: 'cost'}},
      },
      plugins: {tooltip: {callbacks: {
        label: (/** @type {{raw: Point}} */ {raw}) => `${raw.name}: ${raw.y.toFixed(2)}, ${formatDuration(raw.x)}`,
      }}},
    },
  });
}

/** @param {Timeline} timeline @returns {(seconds: number) => void} Shows it from that time on. */
function drawTimeline(timeline) {
  const search = /** @type {HTMLInputElement} */ (byId('search'));
  const topic = /** @type {HTMLSelectElement} */ (byId('topic'));
  const entries = timeline.entries.map(([at, kind, text]) => ({at, kind, text, key: text.toLowerCase()}));
  let matches = entries;
  let from = 0;

  const showMore = () => {
    const list = byId('decisions');
    for (const {at, kind, text} of matches.slice(list.children.length, list.children.length + PAGE_SIZE)) {
      const row = add(list, 'tr');
      add(row, 'td', formatDuration(at));
      add(row, 'td', kind, kind);
      add(row, 'td', text);
    }
    byId('more').hidden = list.children.length === matches.length;
  };
  const filter = (seconds = from) => {
    const words = search.value.toLowerCase().split(/\s+/);
    from = Math.max(Math.floor(seconds), 0);
    matches = entries.filter(({at, kind, key}) =>
      at >= from && (!topic.value || kind === topic.value) && words.every((word) => key.includes(word)));
    byId('count').textContent = `${matches.length} of ${entries.length}`;
    byId('from').textContent = `from ${formatDuration(from)} ✕`;
    byId('from').hidden = from === 0;
    byId('decisions').replaceChildren();
    showMore();
  };

  for (const kind of new Set(entries.map((entry) => entry.kind))) add(topic, 'option', kind);
  search.addEventListener('input', () => filter());
  topic.addEventListener('change', () => filter());
  byId('from').addEventListener('click', () => filter(0));
  byId('more').addEventListener('click', showMore);
  if (entries.length < timeline.total) {
    byId('thinned').textContent = `These are an even sample of ${timeline.total} decisions. --verbose prints them all.`;
  }
  byId('timeline').hidden = false;
  filter();
  return (seconds) => {
    filter(seconds);
    byId('timeline').scrollIntoView();
  };
}

/** @param {Report} report */
function draw(report) {
  const style = getComputedStyle(document.documentElement);
  Object.assign(Charts.defaults, {
    animation: false,
    maintainAspectRatio: false,
    color: style.getPropertyValue('--faint'),
    borderColor: style.getPropertyValue('--line'),
  });
  Charts.defaults.plugins.legend.labels.boxWidth = 12;
  document.title = `${report.title} – gpuscale`;
  byId('title').textContent = report.title;
  byId('subtitle').textContent = report.subtitle;
  Object.assign(byId('verdict'),
      {textContent: report.verdict, className: report.verdict.split(':')[0], hidden: !report.verdict});
  if (report.figures) drawFigures(report.figures);
  for (const table of report.above) drawTable(byId('above'), table);
  if (report.course && report.timeline) drawCourse(report.course, drawTimeline(report.timeline));
  if (report.points) drawPoints(report.points);
  for (const table of report.below) drawTable(byId('below'), table);
}

draw(JSON.parse(byId('data').textContent || ''));
