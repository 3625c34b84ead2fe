
/**
 * @typedef {{label: string, colour: string, hatched: boolean, values: number[], text: string}} Row
 * @typedef {{name: string, colour: string}} Phase
 * @typedef {{kind: 'bars'|'phases'|'ranges', axis: Axis, rows: Row[], phases?: Phase[]}} RowChart
 */

/** @param {Row} row @returns {string|CanvasPattern} */
function fillOf(row) {
  if (!row.hatched) return row.colour;
  const tile = document.createElement('canvas');
  tile.width = tile.height = 7;
  const pen = tile.getContext('2d');
  pen.fillStyle = row.colour;
  pen.fillRect(0, 0, 7, 7);
  pen.strokeStyle = '#ffffffa0';
  pen.lineWidth = 1.6;
  pen.stroke(new Path2D('M-1 8L8 -1M-1 1L1 -1M6 8L8 6'));
  return pen.createPattern(tile, 'repeat');
}

/** @param {RowChart} spec @returns {Object[]} */
function rowDatasets(spec) {
  const column = (/** @type {number} */ i) => spec.rows.map((row) => row.values[i]);
  if (spec.kind === 'phases') {
    return [{data: column(0), backgroundColor: 'transparent', hoverBackgroundColor: 'transparent'},
      ...spec.phases.map((phase, i) => ({label: phase.name, data: column(i + 1), backgroundColor: phase.colour}))];
  }
  const data = spec.kind === 'bars' ? column(0) : spec.rows.map((row) => [row.values[1], row.values[3]]);
  return [{data, backgroundColor: spec.rows.map(fillOf)}];
}

/**
 * Draws whiskers, marks and the text at the end of each row.
 * @param {RowChart} spec @param {Object} chart
 */
function annotateRows(spec, chart) {
  const {ctx: pen, scales: {x, y}} = chart;
  pen.font = fontOf(12);
  pen.textBaseline = 'middle';
  pen.textAlign = 'left';
  spec.rows.forEach((row, i) => {
    const middle = y.getPixelForValue(i);
    const at = row.values.map((value) => Math.max(x.getPixelForValue(value), x.left));
    if (spec.kind === 'ranges') {
      pen.fillStyle = row.colour;
      pen.fillRect(at[0], middle - 0.75, at[4] - at[0], 1.5);
      if (at[3] - at[1] < 8) pen.fillRect((at[1] + at[3]) / 2 - 4, middle - 7, 8, 14);
      pen.fillStyle = INK;
      pen.fillRect(at[2] - 0.75, middle - 9, 1.5, 18);
    }
    const end = spec.kind === 'ranges' ? Math.max(row.values[2], row.values[4]) : row.values.reduce((a, b) => a + b);
    pen.fillStyle = INK;
    pen.fillText(row.text, x.getPixelForValue(Math.max(end, 0)) + 6, middle);
  });
}

/** @param {RowChart} spec @param {number} width In pixels. @returns {Object} Chart.js's configuration. */
function rowChart(spec, width) {
  const stacked = spec.kind === 'phases';
  const longestText = Math.max(...spec.rows.map((row) => row.text.length));
  const rowLabel = (/** @type {number} */ i) => shortened(spec.rows[i].label, Math.floor(width / 14));
  return {
    type: 'bar',
    data: {labels: spec.rows.map((row) => row.label), datasets: rowDatasets(spec)},
    options: {
      indexAxis: 'y',
      layout: {padding: {right: 7 * longestText + 12}},
      datasets: {bar: {categoryPercentage: 1, barPercentage: 0.72}},
      scales: {
        x: {...scaleOf(spec.axis, spec.rows.flatMap((row) => row.values)), stacked},
        y: {stacked, grid: {display: false, tickLength: 4}, ticks: {autoSkip: false, color: INK, callback: rowLabel}},
      },
      plugins: {tooltip: {filter: (/** @type {Object} */ item) => !stacked || item.datasetIndex > 0}},
    },
    plugins: [{id: 'rows', afterDatasetsDraw: (/** @type {Object} */ chart) => annotateRows(spec, chart)}],
  };
}
