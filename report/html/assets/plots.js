
/**
 * @typedef {{x: number, y: ?number, text?: string}} Point
 * @typedef {{name: string, colour: string, hollow: boolean, points: Point[]}} Series
 * @typedef {{from: number, to: number, text: string, colour: string, dark: boolean}} Stretch
 * @typedef {{title: string, stretches: Stretch[]}} Band
 * @typedef {{kind: 'lines'|'named_points'|'agreement', x: Axis, y: Axis, series: Series[], marks: number[],
 *     bands: Band[]}} Plot
 */

const BAND_PITCH = 40;
const LABEL_ROOM = 130;

/** @param {CanvasRenderingContext2D} pen @param {number[]} ends x and y of each. @param {number[]} dashes */
function guideLine(pen, ends, dashes) {
  pen.save();
  pen.strokeStyle = '#8791a0';
  pen.lineWidth = 1;
  pen.setLineDash(dashes);
  pen.stroke(new Path2D(`M${ends.join(' ')}`));
  pen.restore();
}

/** @param {Plot} spec @param {Object} chart */
function drawGuides(spec, chart) {
  const {ctx: pen, chartArea: area, scales: {x}} = chart;
  if (spec.kind === 'agreement') guideLine(pen, [area.left, area.bottom, area.right, area.top], []);
  for (const mark of spec.marks.map((value) => x.getPixelForValue(value))) {
    guideLine(pen, [mark, area.top, mark, area.bottom], [4, 3]);
  }
  pen.font = fontOf(12);
  pen.textBaseline = 'middle';
  spec.bands.forEach((band, i) => {
    const top = i * BAND_PITCH;
    pen.textAlign = 'left';
    pen.fillStyle = FAINT_INK;
    pen.fillText(band.title, area.left, top + 9);
    pen.textAlign = 'center';
    for (const stretch of band.stretches) {
      const whole = band.stretches.length === 1;
      const left = whole ? area.left : x.getPixelForValue(stretch.from);
      const width = (whole ? area.right : x.getPixelForValue(stretch.to)) - left;
      pen.fillStyle = stretch.colour;
      pen.fillRect(left, top + 17, width - 1, 19);
      pen.fillStyle = stretch.dark ? '#fff' : INK;
      if (pen.measureText(stretch.text).width < width - 4) pen.fillText(stretch.text, left + width / 2, top + 27);
    }
  });
}

/** @param {Plot} spec @returns {{x: Object, y: Object}} */
function plotScales(spec) {
  const points = spec.series.flatMap((series) => series.points);
  const xs = points.map((point) => point.x);
  const ys = points.map((point) => point.y);
  if (spec.kind === 'agreement') return {x: scaleOf(spec.x, xs.concat(ys)), y: scaleOf(spec.y, xs.concat(ys))};
  const scales = {x: scaleOf(spec.x, xs), y: scaleOf(spec.y, ys)};
  if (spec.kind === 'named_points') {
    scales.x.min /= 1.5;
    scales.x.max *= 1.5;
    scales.y.grace = '6%';
  }
  return scales;
}

/**
 * Modes often tie. Earlier series are drawn on top, so one that they would hide is drawn wider, as an outline.
 * @param {Plot} spec @returns {number[]} For each series, how many outlines deep it lies; at most two.
 */
function hiddenDepths(spec) {
  const isClose = (/** @type {Point} */ a, /** @type {Point|undefined} */ b) =>
    b !== undefined && a.y !== null && b.y !== null && Math.abs(a.x - b.x) <= 0.1 * a.x && Math.abs(a.y - b.y) <= 0.01 * a.y;
  const hides = (/** @type {Series} */ upper, /** @type {Series} */ lower) =>
    lower.points.filter((point, i) => isClose(point, upper.points[i])).length > 0.9 * lower.points.length;
  return spec.series.map((series, i) =>
    spec.kind === 'agreement' ? 0 : Math.min(2, spec.series.slice(0, i).filter((upper) => hides(upper, series)).length));
}

/** @param {Plot} spec @returns {Object} Chart.js's configuration. */
function plotChart(spec) {
  const radius = {lines: 2.2, named_points: 5.5, agreement: 3.5}[spec.kind];
  const depths = hiddenDepths(spec);
  const tooltip = (/** @type {Object} */ item) => item.raw.text ?? `${item.dataset.label}: ${numberText(item.raw.y)}`;
  return {
    type: 'scatter',
    data: {
      datasets: spec.series.map((series, i) => ({
        label: series.name,
        data: series.points,
        showLine: spec.kind === 'lines',
        clip: false,
        borderColor: series.colour,
        backgroundColor: series.hollow ? '#fff' : series.colour,
        borderDash: series.hollow ? [6, 3] : [],
        borderWidth: 1.8 + 2.2 * depths[i],
        pointBorderWidth: 1.4,
        pointRadius: spec.kind === 'lines' && series.points.length > 60 ? 0 : radius + 2 * depths[i],
        pointHitRadius: 4,
      })),
    },
    options: {
      layout: {padding: {top: spec.bands.length * BAND_PITCH + 6, right: spec.kind === 'named_points' ? LABEL_ROOM : 6}},
      scales: plotScales(spec),
      plugins: {tooltip: {callbacks: {title: () => '', label: tooltip}}},
    },
    plugins: [{
      id: 'plot',
      beforeDatasetsDraw: (/** @type {Object} */ chart) => drawGuides(spec, chart),
      afterDatasetsDraw: (/** @type {Object} */ chart) => {
        if (spec.kind === 'named_points') namePoints(spec, chart);
      },
    }],
  };
}
