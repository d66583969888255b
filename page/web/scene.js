/* Lays the run out as lanes of bars and marks. Across, the unit is a step or a nanosecond; down, a pixel. */

/**
 * @typedef {object} Bar
 * @property {number} from
 * @property {number} to
 * @property {number} y Of its middle, within the lane.
 * @property {string} kind
 * @property {string} fill
 * @property {string} label
 * @property {number} nanos Its length in real time, or 0 if that is not known.
 * @property {Step|undefined} step
 *
 * @typedef {object} Lane
 * @property {Thread} thread
 * @property {number} top
 * @property {number} height
 * @property {number} base Where its line runs, within the lane.
 * @property {Bar[]} bars
 * @property {Step[]} marks
 *
 * @typedef {{from: Step, to: Step, tone: string}} Arrow
 *
 * @typedef {object} Scene
 * @property {Lane[]} lanes
 * @property {Map<Thread, Lane>} laneOf
 * @property {Arrow[]} arrows
 * @property {number} extent
 * @property {boolean} isTimed
 * @property {(step: Step) => number} position
 */

const BAR_HEIGHT = 15;
const LEVEL_HEIGHT = BAR_HEIGHT + 2;
const LABEL_HEIGHT = 20;
/** Spans that are nested deeper than this are not drawn. */
const LEVEL_LIMIT = 12;
/** With more threads than this, only those of the story have room for labels. */
const ROOMY_THREADS = 10;
const HOLD_COLOURS = 6;

const storyThreads = new Set(story.map(chapter => chapter.thread));

/** Among many threads, those of the story come first, so that they are on one screen. */
function orderedThreads() {
    const busy = threads.filter(thread => thread.steps.length || thread.spans.length);
    const rank = (/** @type {Thread} */ thread) => thread.isInCycle || thread === failure?.thread ? 0 :
        storyThreads.has(thread)                                                                  ? 1 :
                                                                                                    2;
    return busy.length > ROOMY_THREADS ? busy.sort((a, b) => rank(a) - rank(b)) : busy;
}

/**
 * Puts each bar on the first level that is free, and returns how many levels that took.
 * @param {Bar[]} bars In the order of their beginnings.
 * @param {number} y
 */
function stackBars(bars, y) {
    /** @type {number[]} */
    const ends = [];

    for (const bar of bars) {
        const free = ends.findIndex(end => end <= bar.from);
        const level = free < 0 ? ends.length : free;
        bar.y = level < LEVEL_LIMIT ? y + level * LEVEL_HEIGHT : NaN;
        if (level < LEVEL_LIMIT)
            ends[level] = bar.to;
    }
    return ends.length;
}

/**
 * @param {Thread} thread
 * @param {Scene} scene
 * @param {boolean} isRoomy
 * @param {(object: number) => string} colourOf
 * @returns {Lane}
 */
function layLane(thread, scene, isRoomy, colourOf) {
    const base = (isRoomy ? LABEL_HEIGHT : 0) + 11;
    /** @type {Bar[]} */
    const bars = thread.spans.map(
        ({kind, label, object, begin, end}) => ({
            kind,
            label,
            from: begin ? scene.position(begin) : -Infinity,
            to: end ? scene.position(end) : Infinity,
            y: base,
            fill: kind === 'hold'  ? colourOf(object) :
                kind === 'blocked' ? 'failure-back' :
                                     kind,
            nanos: begin && end && (kind === 'method' || !data.isReplay) ? end.nanos - begin.nanos : 0,
            step: begin,
        }));
    let bottom = base;

    for (const kind of ['hold', 'method'])
        bottom += LEVEL_HEIGHT * stackBars(bars.filter(bar => bar.kind === kind), bottom + LEVEL_HEIGHT);
    return {thread, top: 0, height: bottom + 12, base, bars: bars.filter(bar => bar.y), marks: thread.steps};
}

function findArrows() {
    /** @type {Arrow[]} */
    const arrows = [];

    for (const step of steps) {
        const obstacle = step.op === 'stuck' && step.thread.isInCycle ?
            obstacleOf(step) ?? step.other?.steps[step.other.steps.length - 1] :
            undefined;
        if (obstacle)
            arrows.push({from: step, to: obstacle, tone: 'failure'});
        else if (step.after)
            arrows.push({from: step.after, to: step, tone: step.race === step.after ? 'race' : 'edge'});
    }
    return arrows;
}

/**
 * @param {Scene} scene
 * @param {Lane} lane
 */
function addLane(scene, lane) {
    const above = scene.lanes[scene.lanes.length - 1];
    lane.top = above ? above.top + above.height : 0;
    scene.lanes.push(lane);
    scene.laneOf.set(lane.thread, lane);
}

/** @param {boolean} isTimed */
function layRun(isTimed) {
    const position = (/** @type {Step} */ step) => isTimed ? step.nanos : step.row;
    const extent = steps.reduce((last, step) => Math.max(last, position(step)), 1);
    /** @type {Scene} */
    const scene = {lanes: [], laneOf: new Map(), arrows: findArrows(), extent, isTimed, position};
    const ordered = orderedThreads();
    /** @type {Map<number, string>} */
    const colours = new Map();
    const colourOf = (/** @type {number} */ object) => {
        const colour = colours.get(object) ?? `hold-${colours.size % HOLD_COLOURS}`;
        colours.set(object, colour);
        return colour;
    };

    // The locks of the story choose first, so that they differ.
    for (const {step} of story)
        if (step?.opens?.kind === 'hold')
            colourOf(step.object);
    for (const thread of ordered)
        addLane(
            scene,
            layLane(thread, scene, ordered.length <= ROOMY_THREADS || storyThreads.has(thread), colourOf));
    return scene;
}

/**
 * The step by which a thread began to wait at this event, if the timeline has it.
 * @param {Thread} thread
 * @param {number} event
 */
function waitAt(thread, event) {
    const index = firstThat(thread.steps, step => step.event > event);
    return thread.steps.slice(Math.max(0, index - 3), index)
        .find(step => event && step.event === event && step.opens);
}

/**
 * The kernel's clock is the recorded run's and not the replay's, so its spans have a chart of their own.
 * Each thread has the scheduler's spans on its line, and below that the blocking calls of Java.
 * @param {Kernel} kernel
 */
function layKernel(kernel) {
    /** @type {Scene} */
    const scene = {lanes: [], laneOf: new Map(), arrows: [], extent: 1, isTimed: true, position: () => NaN};
    const fills = ['on-cpu', 'queued', 'wait'];
    const base = 11;
    /** @type {Map<Thread, Bar[]>} */
    const barsOf = new Map([...orderedThreads(), ...threads].map(thread => [thread, []]));

    for (const [kind, thread, from, nanos, event, waker] of kernel.spans) {
        barsOf.get(threads[thread])?.push({
            from,
            nanos,
            to: from + nanos,
            y: kind < fills.length ? base : base + LEVEL_HEIGHT,
            kind: 'kernel',
            fill: fills[kind] ?? 'method',
            label: kernel.kinds[kind] + (waker ? `, woken by ${threads[waker - 1].name}` : ''),
            step: waitAt(threads[thread], event),
        });
        scene.extent = Math.max(scene.extent, from + nanos);
    }
    for (const [thread, bars] of barsOf) {
        // A futex wait includes time on a processor and in the queue, which must be drawn over it.
        bars.sort((a, b) => Number(b.fill === 'wait') - Number(a.fill === 'wait') || a.from - b.from);
        if (bars.length)
            addLane(scene, {thread, top: 0, height: base + LEVEL_HEIGHT + 12, base, bars, marks: []});
    }
    return scene;
}
