/* Lays the run out as lanes of bars and marks. Across, the unit is a step or a nanosecond; down, a pixel. */

/**
 * @typedef {object} Bar
 * @property {number} from
 * @property {number} to
 * @property {number} y Of its middle, within the lane.
 * @property {number} height
 * @property {string} kind
 * @property {string} fill
 * @property {string} label
 * @property {number} nanos Its length in real time, or 0 if that is not known.
 * @property {Step|undefined} step
 *
 * @typedef {object} Lane
 * @property {Thread} thread
 * @property {boolean} isOpen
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

/** A folded lane has thin bars and no labels for its steps, so that many threads fit on a screen. */
const SIZES = {
    open: {base: 31, onLine: 15, below: 15, gap: 2, levels: 12},
    folded: {base: 9, onLine: 13, below: 3, gap: 1, levels: 3},
};
/** With more threads than this, only the lanes of the story are open at first. */
const FEW_THREADS = 8;
const HOLD_COLOURS = 6;

const storyThreads = new Set([failure?.thread, ...story.map(chapter => chapter.thread)]);

/** Among many threads, those of the story come first, so that they are on one screen. */
function orderThreads() {
    const busy = threads.filter(thread => thread.steps.length || thread.spans.length);
    const weight = (/** @type {Thread} */ thread) =>
        Number(hasFailed(thread)) + Number(storyThreads.has(thread));
    return busy.length > FEW_THREADS ? busy.sort((a, b) => weight(b) - weight(a)) : busy;
}

const laneThreads = orderThreads();
const openThreads =
    new Set(laneThreads.filter(thread => laneThreads.length <= FEW_THREADS || storyThreads.has(thread))
                .slice(0, FEW_THREADS));

/**
 * Puts each bar on the first level that is free, and returns where the last level ends. A bar for which
 * there is no level is left without a height.
 * @param {Bar[]} bars In the order of their beginnings.
 * @param {number} top
 * @param {typeof SIZES.open} sizes
 */
function stackBars(bars, top, {below, gap, levels}) {
    /** @type {number[]} */
    const ends = [];

    for (const bar of bars) {
        const free = ends.findIndex(end => end <= bar.from);
        const level = free < 0 ? ends.length : free;
        bar.y = top + gap + level * (below + gap) + below / 2;
        bar.height = level < levels ? below : 0;
        if (bar.height)
            ends[level] = bar.to;
    }
    return top + ends.length * (below + gap);
}

/**
 * @param {Thread} thread
 * @param {Scene} scene
 * @param {(object: number) => string} colourOf
 * @returns {Lane}
 */
function layLane(thread, scene, colourOf) {
    const isOpen = openThreads.has(thread);
    const sizes = isOpen ? SIZES.open : SIZES.folded;
    /** @type {Bar[]} */
    const bars = [];
    let bottom = sizes.base + sizes.onLine / 2;

    for (const span of thread.spans) {
        const {kind, label, object, begin, end} = span;
        const from = begin ? scene.position(begin) : -Infinity;
        const to = end ? scene.position(end) : Infinity;
        const fill = kind === 'hold' ? colourOf(object) : kind;
        bars.push({
            kind,
            label,
            from,
            to,
            fill,
            y: sizes.base,
            height: sizes.onLine,
            nanos: timeOf(span),
            step: begin
        });
    }
    for (const kind of ['hold', 'method'])
        bottom = stackBars(bars.filter(bar => bar.kind === kind), bottom, sizes);
    const height = Math.ceil(bottom) + 2 * sizes.gap;
    return {
        thread,
        isOpen,
        top: 0,
        height,
        base: sizes.base,
        bars: bars.filter(bar => bar.height),
        marks: thread.steps
    };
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
    for (const thread of laneThreads)
        addLane(scene, layLane(thread, scene, colourOf));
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
    const {base, onLine: height} = SIZES.folded;
    /** @type {Map<Thread, Bar[]>} */
    const barsOf = new Map([...laneThreads, ...threads].map(thread => [thread, []]));

    for (const [kind, thread, from, nanos, event, waker] of kernel.spans) {
        barsOf.get(threads[thread])?.push({
            from,
            nanos,
            to: from + nanos,
            y: kind < fills.length ? base : base + height + 1,
            height,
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
            addLane(scene,
                    {thread, isOpen: false, top: 0, height: 2 * base + height + 1, base, bars, marks: []});
    }
    return scene;
}
