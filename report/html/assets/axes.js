'use strict';

/**
 * @typedef {{at: number, text: string}} AxisTick
 * @typedef {{title: string, logarithmic: boolean, ticks: AxisTick[]}} Axis
 */

const INK = '#1c2430';
const FAINT_INK = '#566070';
const GRID = '#e9ecf0';

/** @param {number} value @returns {string} */
function numberText(value) {
  return value.toLocaleString('en-US', {maximumSignificantDigits: 4});
}

/**
 * Cuts from the middle, because a label's end tells variants and what-ifs apart.
 * @param {string} text @param {number} most @returns {string}
 */
function shortened(text, most) {
  const kept = Math.floor((most - 1) / 2);
  return text.length <= most ? text : `${text.slice(0, kept)}…${text.slice(-kept)}`;
}

/** @param {number} pixels @returns {string} */
function fontOf(pixels) {
  return `${pixels}px ${Chart.defaults.font.family}`;
}

/**
 * Round values that enclose the data, as many to a decade as there is room for.
 * @param {number[]} values @returns {AxisTick[]}
 */
function logarithmicTicks(values) {
  const positive = values.filter((value) => value > 0);
  const least = positive.reduce((a, b) => Math.min(a, b), positive[0] ?? 1) / 1.01;
  const most = positive.reduce((a, b) => Math.max(a, b), positive[0] ?? 1) * 1.01;
  const decades = Math.log10(most / least);
  const steps = decades > 4 ? [1] : decades > 2.2 ? [1, 3] : decades > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  /** @type {number[]} */
  const round = [];
  for (let power = Math.floor(Math.log10(least)); power <= Math.ceil(Math.log10(most)); ++power) {
    round.push(...steps.map((step) => Number(`${step}e${power}`)));
  }
  return round.filter((_, i) => !(round[i + 1] <= least) && !(round[i - 1] >= most))
      .map((at) => ({at, text: numberText(at)}));
}

/**
 * Chart.js's options for an axis.
 * @param {Axis} axis @param {number[]} values What it must hold. @returns {Object}
 */
function scaleOf(axis, values) {
  const scale = {
    type: axis.logarithmic ? 'logarithmic' : 'linear',
    title: {display: true, text: axis.title, padding: 2},
    grid: {color: GRID, tickLength: 5},
    ticks: {callback: numberText, maxRotation: 0, autoSkipPadding: 8},
  };
  const ticks = axis.ticks.length === 0 && axis.logarithmic ? logarithmicTicks(values) : axis.ticks;
  if (ticks.length === 0) return {...scale, beginAtZero: true, ticks: {...scale.ticks, maxTicksLimit: 9}};

  const texts = new Map(ticks.map((tick) => [tick.at, shortened(tick.text, 24)]));
  scale.ticks.callback = (/** @type {number} */ value) => texts.get(value);
  return {
    ...scale,
    min: ticks[0].at,
    max: ticks[ticks.length - 1].at,
    afterBuildTicks: (/** @type {Object} */ built) => {
      built.ticks = ticks.map((tick) => ({value: tick.at}));
    },
    afterFit: (/** @type {Object} */ built) => built.isHorizontal() && dropCrowdedLabels(built),
  };
}

/**
 * Chart.js thins labels as if they were evenly spaced, which a list of swept values need not be.
 * @param {Object} scale
 */
function dropCrowdedLabels(scale) {
  const place = scale.type === 'logarithmic' ? Math.log : (/** @type {number} */ value) => value;
  const pixelsPerUnit = 0.9 * scale.width / (place(scale.max) - place(scale.min));
  scale.ctx.font = fontOf(Chart.defaults.font.size);
  let free = -Infinity;
  for (const tick of scale.ticks) {
    const centre = place(tick.value) * pixelsPerUnit;
    const half = scale.ctx.measureText(tick.label).width / 2 + 1;
    if (centre - half < free) {
      tick.label = '';
    } else {
      free = centre + half;
    }
  }
}
