
// The names in a plot of named points. Points that lie on each other share one list of names.

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box
 * @typedef {{x: number, y: number}} Spot
 * @typedef {{series: Series, x: number, y: number}} NamedPoint
 * @typedef {{members: NamedPoint[], x: number, y: number, box: Box}} PointGroup
 * @typedef {{group: PointGroup, lines: {text: string, series?: Series}[], box: Box, anchor: Spot}} Label
 */

const LABEL_LINE = 15;
const LABEL_INDENT = 16;
const POINT_REACH = 9;

/** @param {Box} a @param {Box} b @returns {boolean} */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/** @param {Spot[]} spots @param {number} margin @returns {Box} */
function boxAround(spots, margin) {
  const xs = spots.map((spot) => spot.x);
  const ys = spots.map((spot) => spot.y);
  return {left: Math.min(...xs) - margin, right: Math.max(...xs) + margin,
    top: Math.min(...ys) - margin, bottom: Math.max(...ys) + margin};
}

/** @param {Box} box @param {Spot} spot @returns {Spot} */
function nearestIn(box, spot) {
  return {x: Math.min(Math.max(spot.x, box.left), box.right), y: Math.min(Math.max(spot.y, box.top), box.bottom)};
}

/** @param {Spot} a @param {Spot} b @returns {number} */
function distanceBetween(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** @param {NamedPoint[]} points @returns {PointGroup[]} The largest first, since those are hardest to place. */
function groupPoints(points) {
  /** @type {NamedPoint[][]} */
  const groups = [];
  for (const point of [...points].sort((a, b) => a.y - b.y)) {
    const near = groups.find((members) => distanceBetween(members[0], point) < POINT_REACH);
    if (near) {
      near.push(point);
    } else {
      groups.push([point]);
    }
  }
  return groups.sort((a, b) => b.length - a.length)
      .map((members) => ({members, x: members[0].x, y: members[0].y, box: boxAround(members, POINT_REACH - 2)}));
}

/** @param {Spot} from @param {Spot} to @returns {Box[]} Small boxes that cover the line between them. */
function boxesAlong(from, to) {
  const steps = Math.ceil(distanceBetween(from, to) / 4);
  return Array.from({length: steps}, (_, i) =>
    boxAround([{x: from.x + (to.x - from.x) * i / steps, y: from.y + (to.y - from.y) * i / steps}], 1));
}

/**
 * Places beside the group, the nearest first.
 * @param {PointGroup} group @param {number} width @param {number} height @returns {Box[]}
 */
function placesBeside(group, width, height) {
  const places = [];
  for (let gap = 16; gap <= 256; gap += 16) {
    for (let shift = -12 * LABEL_LINE; shift <= 12 * LABEL_LINE; shift += LABEL_LINE / 2) {
      const top = group.y + shift - height / 2;
      for (const left of [group.x + gap, group.x - gap - width]) {
        const box = {left, top, right: left + width, bottom: top + height};
        places.push({box, cost: distanceBetween(group, nearestIn(box, group)) + Math.abs(shift) / 4});
      }
    }
  }
  return places.sort((a, b) => a.cost - b.cost).map((place) => place.box);
}

/**
 * No label covers a point, another label or its leader line, and no leader line runs through a label. A group
 * for which there is no such place keeps only its tooltips.
 * @param {PointGroup[]} groups @param {Box} area @param {(text: string) => number} widthOf @returns {Label[]}
 */
function placeLabels(groups, area, widthOf) {
  const mostLines = 12;
  /** @type {Label[]} */
  const labels = [];
  const taken = groups.map((group) => group.box);
  for (const group of groups) {
    const lines = group.members.map(({series}) => ({text: shortened(series.name, 48), series}));
    if (lines.length > mostLines) lines.splice(mostLines - 1, Infinity, {text: `and ${lines.length - mostLines + 1} more`});
    const width = LABEL_INDENT + Math.max(...lines.map((line) => widthOf(line.text))) + 4;
    const others = groups.filter((other) => other !== group);
    const leaderTo = (/** @type {Box} */ box) => boxesAlong(nearestIn(box, group), group);
    const isFree = (/** @type {Box} */ box) =>
      box.left >= area.left && box.right <= area.right && box.top >= area.top && box.bottom <= area.bottom &&
      !taken.some((other) => overlap(box, other)) &&
      !leaderTo(box).some((part) => labels.some((label) => overlap(part, label.box)));
    const isUnmistakable = (/** @type {Box} */ box) => others.every((other) =>
      distanceBetween(other, nearestIn(box, other)) > distanceBetween(group, nearestIn(box, group)));

    const places = placesBeside(group, width, lines.length * LABEL_LINE);
    const box = places.find((place) => isUnmistakable(place) && isFree(place)) ?? places.find(isFree);
    if (!box) continue;
    labels.push({group, lines, box, anchor: nearestIn(box, group)});
    taken.push(box, ...leaderTo(box));
  }
  return labels;
}

/** @param {CanvasRenderingContext2D} pen @param {Label} label */
function drawLabel(pen, {group, lines, box, anchor}) {
  const rim = nearestIn(group.box, anchor);
  guideLine(pen, [rim.x, rim.y, anchor.x, anchor.y], []);
  guideLine(pen, [anchor.x, box.top + 2, anchor.x, box.bottom - 2], []);
  lines.forEach(({text, series}, i) => {
    const middle = box.top + (i + 0.5) * LABEL_LINE;
    if (series) {
      // A square, so that it is not taken for a point.
      pen.strokeStyle = series.colour;
      pen.fillStyle = series.hollow ? '#fff' : series.colour;
      pen.fillRect(box.left + 5, middle - 4, 7, 7);
      pen.strokeRect(box.left + 5, middle - 4, 7, 7);
    }
    pen.fillStyle = INK;
    pen.fillText(text, box.left + LABEL_INDENT, middle);
  });
}

/** @param {Plot} spec @param {Object} chart */
function namePoints(spec, chart) {
  const {ctx: pen, chartArea: area} = chart;
  pen.save();
  pen.font = fontOf(12);
  pen.lineWidth = 1;
  pen.textBaseline = 'middle';
  pen.textAlign = 'left';
  const points = spec.series.map((series, i) => {
    const {x, y} = chart.getDatasetMeta(i).data[0];
    return {series, x, y};
  });
  const room = {left: area.left + 2, right: chart.width, top: 0, bottom: area.bottom};
  chart.pointLabels = placeLabels(groupPoints(points), room, (text) => pen.measureText(text).width);
  for (const label of chart.pointLabels) drawLabel(pen, label);
  pen.restore();
}
