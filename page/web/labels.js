/* The words over the marks of an open lane, as many as there is room for. */

/** The lower row of labels is this far over a lane's line. */
const LABEL_RISE = 19;
const LABEL_HEIGHT = 15;
const LABEL_MINIMUM = 60;
const LABEL_LIMIT = 520;

/** The stretches of one row that labels have taken. */
class LabelRow {
    /**
     * @param {number} left
     * @param {number} right
     */
    constructor(left, right) {
        this.taken = [[-Infinity, left], [right, Infinity]];
    }

    /** @param {number} x */
    isFree(x) {
        return !this.taken.some(([from, to]) => from <= x && x <= to);
    }

    /**
     * A place beside `x`: on the right, unless that is too short and the left is longer.
     * @param {number} x
     * @param {number} wanted
     */
    find(x, wanted) {
        const right = Math.min(...this.taken.map(([from]) => from > x ? from : Infinity)) - x - 8;
        const left = x - Math.max(...this.taken.map(([, to]) => to < x ? to : -Infinity)) - 8;
        const width = Math.min(wanted, Math.max(left, right));

        return this.isFree(x) && width >= LABEL_MINIMUM ?
            {from: right >= width ? x + 4 : x - 4 - width, width} :
            undefined;
    }

    /**
     * @param {number} from
     * @param {number} width
     */
    take(from, width) {
        this.taken.push([from - 6, from + width + 6]);
    }
}

/**
 * Above 0 for the steps that are labelled in bold.
 * @param {Chart} chart
 * @param {Step} step
 */
function importanceOf(chart, step) {
    if (step === chart.selected)
        return 3;
    return step.chapter ? 1 + Number(toneOf(step) !== '') : 0;
}

/**
 * The pixels from a mark to the next, or to the chart's edge.
 * @param {Chart} chart
 * @param {Step} step
 * @param {Step|undefined} next
 */
function roomAfter(chart, step, next) {
    return Math.min(chart.width, next ? chart.pointOf(next).x : Infinity) - chart.pointOf(step).x - 6;
}

/**
 * A label that does not fit before the next one goes on a flagpole, unless a more important one is there.
 * Returns the lower row.
 * @param {Chart} chart
 * @param {Pen} pen
 * @param {Step[]} marks
 */
function paintBoldLabels(chart, pen, marks) {
    const lower = new LabelRow(chart.gutter, chart.width);
    const upper = new LabelRow(chart.gutter, chart.width);
    const keys = marks.filter(step => importanceOf(chart, step) && lower.isFree(chart.pointOf(step).x));

    for (const step of [...keys].sort((a, b) => importanceOf(chart, b) - importanceOf(chart, a))) {
        const text = step.op === 'stuck' ? step.text : story[step.chapter - 1]?.text ?? step.text;
        const colour = toneOf(step) || 'text';
        const {x, y} = chart.pointOf(step);
        const wanted = Math.min(pen.measure(text, BOLD_FONT), LABEL_LIMIT);
        const room = roomAfter(chart, step, keys[keys.indexOf(step) + 1]);
        const flag = room < wanted ? upper.find(x, wanted) : undefined;

        if (flag && flag.width > room + 20) {
            const pole = LABEL_RISE + LABEL_HEIGHT + 6;
            pen.box(x - 0.5, y - pole, 1, pole - BADGE_RADIUS, colour);
            pen.text(text, flag.from, y - LABEL_RISE - LABEL_HEIGHT, flag.width, colour, BOLD_FONT, true);
            upper.take(flag.from, flag.width);
        } else if (room >= LABEL_MINIMUM) {
            pen.text(text, x - 4, y - LABEL_RISE, room, colour, BOLD_FONT, true);
            lower.take(x - 4, Math.min(room, wanted));
        }
    }
    return lower;
}

/**
 * @param {Chart} chart
 * @param {Pen} pen
 * @param {Step[]} marks Those of one lane that were painted.
 */
function paintLabels(chart, pen, marks) {
    const lower = paintBoldLabels(chart, pen, marks);

    marks.forEach((step, index) => {
        const {x, y} = chart.pointOf(step);
        const room = roomAfter(chart, step, marks[index + 1]);
        const hasLabel = importanceOf(chart, step) || (step.opens && step.opens.kind !== 'preempted');
        const standsAlone = index === 0 || roomAfter(chart, marks[index - 1], step) >= 4;

        if (!hasLabel && standsAlone && room >= 1.5 * LABEL_MINIMUM && lower.isFree(x))
            pen.text(step.text, x - 4, y - LABEL_RISE, room, 'faint', SMALL_FONT, true);
    });
}
