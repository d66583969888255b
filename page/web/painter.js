/* Paints the part of a scene that a chart shows. Whatever shares a pixel with its neighbour is skipped. */

/**
 * @typedef {object} Target What can be pointed at.
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {number} height
 * @property {boolean} [isMark]
 * @property {Step} [step]
 * @property {Thread} [thread]
 * @property {() => string} tip
 */

const AXIS_HEIGHT = 20;
const TICK_SPACING = 110;
const BADGE_RADIUS = 9;
const BADGE_FONT = 'bold 10px system-ui, sans-serif';
/** With more arrows in sight than this, only those that matter are drawn. */
const ARROW_LIMIT = 150;

class Painter {
    /**
     * @param {Chart} chart
     * @param {Pen} pen
     */
    constructor(chart, pen) {
        this.chart = chart;
        this.scene = chart.scene;
        this.pen = pen;
        /** @type {Target[]} The topmost is last. */
        this.targets = [];
    }

    paint() {
        const {chart, pen} = this;
        const lanes = this.scene.lanes.filter(lane => chart.yOf(lane) < chart.height &&
                                                  chart.yOf(lane) + lane.height > 0);

        for (const lane of lanes) {
            if (lane.thread === chart.selected?.thread)
                pen.box(0, chart.yOf(lane), chart.width, lane.height, 'stripe');
            pen.box(0, chart.yOf(lane) + lane.height - 1, chart.width, 1, 'wait');
            this.paintLine(lane);
            this.paintBars(lane);
        }
        this.paintArrows();
        for (const lane of lanes) {
            const marks = this.paintMarks(lane);
            if (lane.isOpen)
                paintLabels(chart, pen, marks);
        }
        pen.box(0, 0, chart.gutter, chart.height, 'panel');
        for (const lane of lanes)
            this.paintName(lane);
        this.paintAxis();
        return this.targets;
    }

    /**
     * The marks in sight, and one more on each side.
     * @param {Lane} lane
     */
    marksInSight(lane) {
        const beyond = (/** @type {number} */ x) =>
            firstThat(lane.marks, step => this.chart.xOf(this.scene.position(step)) > x);
        return lane.marks.slice(Math.max(0, beyond(this.chart.gutter) - 1), beyond(this.chart.width) + 1);
    }

    /** @param {number} position */
    clampedX(position) {
        return clamp(this.chart.xOf(position), -50, this.chart.width + 50);
    }

    /**
     * Thin for as long as the thread lives, and thick through each of its turns.
     * @param {Lane} lane
     */
    paintLine(lane) {
        const {position} = this.scene;
        const y = this.chart.yOf(lane) + lane.base;
        const first = lane.marks[0];
        const last = lane.marks[lane.marks.length - 1];
        if (!first)
            return;
        const left = this.clampedX(first.op === 'begin' || data.first === 1 ? position(first) : -Infinity);

        this.pen.box(left, y - 0.5, this.clampedX(last.op === 'end' ? position(last) : Infinity) - left, 1,
                     'line');
        let painted = -Infinity;
        for (const step of data.isReplay ? this.marksInSight(lane) : []) {
            const next = steps[step.row + 1];
            const from = Math.max(painted, this.clampedX(position(step)));
            const to = next?.thread === step.thread ? Math.ceil(this.clampedX(position(next))) : from;
            if (to > from) {
                this.pen.box(from, y - 1.5, to - from, 3, 'running');
                painted = to;
            }
        }
    }

    /** @param {Lane} lane */
    paintBars(lane) {
        const {chart, pen} = this;
        /** @type {Record<string, number>} */
        const painted = {};

        for (const bar of lane.bars) {
            const left = this.clampedX(bar.from);
            const right = Math.max(this.clampedX(bar.to), left + 1);
            if (right < chart.gutter || left > chart.width)
                continue;
            const layer = bar.kind === 'kernel' ? bar.fill : bar.y;
            if (right < painted[layer] + 0.5)
                continue;
            painted[layer] = right;

            const y = chart.yOf(lane) + bar.y;
            const box = {x: left, y: y - bar.height / 2, width: right - left, height: bar.height};
            const label = bar.nanos ? `${bar.label}, ${duration(bar.nanos)}` : bar.label;
            const textX = Math.max(left, chart.gutter) + (bar.y === lane.base && bar.step ? 13 : 5);

            this.targets.push({...box, step: bar.step, tip: () => `${lane.thread.name}: ${label}`});
            if (bar.kind === 'preempted') {
                pen.path('preempted', 2, [5, 4], path => (path.moveTo(left, y), path.lineTo(right, y)));
                continue;
            }
            pen.box(box.x, box.y, box.width - (box.width > 4 ? 1 : 0), box.height, bar.fill,
                    bar.kind === 'blocked' && box.width > 4 ? 'failure' : '');
            if (right - textX > 48 && bar.height > 10 &&
                !(lane.isOpen && bar.y === lane.base && bar.step?.chapter && left > chart.gutter))
                pen.text(label, textX, y + 0.5, Math.min(right, chart.width) - textX - 9,
                         bar.kind === 'wait' ? 'faint' : 'text', SMALL_FONT);
        }
    }

    paintArrows() {
        const {chart, scene} = this;
        const [first, last] = [chart.positionAt(chart.gutter), chart.positionAt(chart.width)];
        const inSight =
            scene.arrows.filter(({from, to}) => Math.max(scene.position(from), scene.position(to)) >= first &&
                                    Math.min(scene.position(from), scene.position(to)) <= last);
        const isChosen = (/** @type {Arrow} */ arrow) =>
            arrow.from === chart.selected || arrow.to === chart.selected;
        const toned = inSight.filter(arrow => arrow.tone !== 'edge');
        const shown = inSight.length <= ARROW_LIMIT ? inSight : new Set([
            ...toned.slice(-ARROW_LIMIT),
            ...inSight.filter(arrow => isChosen(arrow) || arrow.to.chapter).slice(-ARROW_LIMIT),
        ]);

        for (const arrow of shown) {
            const matters =
                arrow.tone !== 'edge' || isChosen(arrow) || (arrow.from.chapter > 0 && arrow.to.chapter > 0);

            this.pen.context.globalAlpha = matters ? 1 : inSight.length > 12 ? 0.25 : 0.5;
            this.paintArrow(arrow, arrow.tone === 'edge' && isChosen(arrow) ? 'accent' : arrow.tone,
                            matters ? 1.75 : 1);
        }
        this.pen.context.globalAlpha = 1;
    }

    /**
     * It goes across at the foot of the upper lane, where it crosses no label.
     * @param {Arrow} arrow
     * @param {string} colour
     * @param {number} width
     */
    paintArrow({from, to, tone, bar}, colour, width) {
        const {chart} = this;
        const [start, end] =
            [from, to].map(step => ({...chart.pointOf(step), x: this.clampedX(this.scene.position(step))}));
        const [fromLane, toLane] =
            [from, to].map(step => /** @type {Lane} */ (this.scene.laneOf.get(step.thread)));
        const upper = start.y < end.y ? fromLane : toLane;
        const gap = Math.sign(end.y - start.y) * (to.chapter ? BADGE_RADIUS + 1 : 6);
        const tip = bar ? {x: start.x, y: chart.yOf(toLane) + bar.y} : {x: end.x, y: end.y - gap};

        this.pen.arrow(start, tip, chart.yOf(upper) + upper.height - 1 - from.row % 3 * 2, colour, width,
                       tone === 'race' ? [5, 3] : []);
    }

    /**
     * Returns those that it painted.
     * @param {Lane} lane
     */
    paintMarks(lane) {
        const {chart} = this;
        const inSight = this.marksInSight(lane);
        const y = chart.yOf(lane) + lane.base;
        const isKey = (/** @type {Step} */ step) => step.chapter > 0 || step === chart.selected;
        const xOf = (/** @type {Step} */ step) => chart.xOf(this.scene.position(step));
        // Ordinary marks, coloured ones and matches are thinned apart, so that the first cannot hide the
        // others.
        const painted = [-Infinity, -Infinity, -Infinity];
        /** @type {Step[]} */
        const shown = [];

        inSight.forEach((step, index) => {
            const x = xOf(step);
            const rank = chart.matches?.has(step) ? 2 : toneOf(step) ? 1 : 0;
            if (!isKey(step) && x - painted[rank] < 3)
                return;
            const isCrowded =
                x - painted[0] < 8 || (index + 1 < inSight.length && xOf(inSight[index + 1]) - x < 8);
            painted[rank] = x;
            shown.push(step);
            if (rank === 2)
                this.pen.box(x - (isCrowded ? 2 : 7), y - 9, isCrowded ? 4 : 14, 18, 'match');
            if (!isKey(step))
                this.paintMark(step, x, y, isCrowded);
        });
        for (const step of shown.filter(isKey))
            this.paintMark(step, xOf(step), y, false);
        return shown;
    }

    /**
     * @param {Step} step
     * @param {number} x
     * @param {number} y
     * @param {boolean} isCrowded
     */
    paintMark(step, x, y, isCrowded) {
        const {pen} = this;
        const colour = toneOf(step) || 'running';
        const radius = step.chapter ? BADGE_RADIUS : isCrowded ? 2 : 6;

        if (step === this.chart.selected)
            pen.circle(x, y, radius + 3, 'chosen', 'accent', 2);
        if (step.chapter) {
            const number = String(step.chapter);
            pen.circle(x, y, radius - 0.5, colour);
            pen.text(number, x - pen.measure(number, BADGE_FONT) / 2, y + 0.5, Infinity, 'back', BADGE_FONT);
        } else if (isCrowded) {
            pen.box(x - 0.5, y - 3.5, 1, 7, toneOf(step) || 'edge');
        } else if (step.op === 'read' || step.op === 'write' || step.op === 'update') {
            pen.circle(x, y, 3.5, step.op === 'read' ? 'back' : colour, colour);
        } else {
            pen.box(x - 1.5, y - 5, 3, 10, colour);
        }
        this.targets.push({
            x: x - radius,
            y: y - BADGE_RADIUS,
            width: 2 * radius,
            height: 2 * BADGE_RADIUS,
            isMark: true,
            step,
            tip: () => `${step.thread.name} ${step.text}\n${placeOf(step.userFrame)?.at ?? ''}`,
        });
    }

    /** @param {Lane} lane */
    paintName(lane) {
        const {chart, pen} = this;
        const {thread} = lane;
        const y = chart.yOf(lane);

        pen.box(0, y + lane.height - 1, chart.gutter, 1, 'line');
        if (lane.marks.length)
            pen.text(lane.isOpen ? '▾' : '▸', 4, y + lane.base, Infinity, 'faint', SMALL_FONT);
        pen.text(thread.name, 14, y + lane.base, chart.gutter - 20, hasFailed(thread) ? 'failure' : 'text',
                 storyThreads.has(thread) ? BOLD_FONT : FONT);
        this.targets.push({
            x: 0,
            y,
            width: chart.gutter,
            height: lane.height,
            thread: lane.marks.length ? thread : undefined,
            tip: () => `${thread.name}\n${counted(thread.steps.length, 'step')}`,
        });
    }

    paintAxis() {
        const {chart, pen, scene} = this;
        const wanted = Math.max(1, TICK_SPACING / chart.scale);
        const unit = data.isReplay ? 'event' : 'step';
        const power = 10 ** Math.floor(Math.log10(wanted));
        const spacing = power * ([1, 2, 5].find(factor => factor * power >= wanted) ?? 10);
        const last = Math.min(scene.extent, chart.positionAt(chart.width));

        pen.box(0, 0, chart.width, AXIS_HEIGHT, 'panel');
        pen.box(0, AXIS_HEIGHT - 1, chart.width, 1, 'line');
        pen.box(chart.gutter - 1, 0, 1, chart.height, 'line');
        pen.text(scene.isTimed ? 'time' : unit, 14, 10, chart.gutter, 'faint', SMALL_FONT);
        let previous = -Infinity;
        for (let tick = Math.max(0, Math.ceil(chart.positionAt(chart.gutter) / spacing)) * spacing;
             tick <= last; tick += spacing) {
            const step =
                scene.isTimed ? undefined : steps[firstThat(steps, step => scene.position(step) >= tick)];
            // A step that is no event has the number of an earlier one, which would only confuse here.
            if (step && numberOf(step) <= previous)
                continue;
            const x = chart.xOf(step ? scene.position(step) : tick);

            previous = step ? numberOf(step) : previous;
            pen.box(x, AXIS_HEIGHT - 7, 1, 6, 'faint');
            pen.text(step ? String(previous) : duration(tick, spacing), x + 4, 10, Infinity, 'faint',
                     SMALL_FONT);
        }
        this.targets.push({x: 0, y: 0, width: chart.width, height: AXIS_HEIGHT, tip: () => ''});
    }
}
