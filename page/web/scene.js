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
 * @typedef {{from: Step, to: Step, tone: string, bar?: Bar}} Arrow With a bar, it points at that.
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
    open: {height: 72, base: 44, onLine: 15, below: 15, gap: 2, levels: 12},
    folded: {height: 20, base: 9, onLine: 13, below: 3, gap: 1, levels: 3},
};
const FEW_THREADS = 8;
/** At first only the lanes of the story are open, and no more than these. */
const OPEN_LANES = 4;
const HOLD_COLOURS = 6;
/** The page opens on at most so many steps before the failure, and on at least so many. */
const OPENING_STEPS = {
    most: 5000,
    least: 12
};

const storyThreads = new Set([failure?.thread, ...story.map(chapter => chapter.thread)]);

/** Among many threads, those of the story come first, so that they are on one screen. */
function orderThreads() {
    const busy = threads.filter(thread => thread.steps.length || thread.spans.length);
    const weight = (/** @type {Thread} */ thread) =>
        Number(hasFailed(thread)) + Number(storyThreads.has(thread));
    return busy.length > FEW_THREADS ? busy.sort((a, b) => weight(b) - weight(a)) : busy;
}

const laneThreads = orderThreads();
const openThreads = new Set(
    laneThreads
        .filter(thread => storyThreads.has(thread) || laneThreads.length <= (story.length ? 2 : OPEN_LANES))
        .slice(0, OPEN_LANES));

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
 * @param {Map<number, string>} colours
 * @returns {Lane}
 */
function layLane(thread, scene, colours) {
    const isOpen = openThreads.has(thread);
    const sizes = isOpen ? SIZES.open : SIZES.folded;
    /** @type {Bar[]} */
    const bars = [];
    let bottom = sizes.base + sizes.onLine / 2;

    for (const span of thread.spans) {
        const {kind, label, object, begin, end} = span;
        const from = begin ? scene.position(begin) : -Infinity;
        const to = end ? scene.position(end) : Infinity;
        const fill = kind === 'hold' ? colours.get(object) ?? 'hold-other' : kind;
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
    const holds = bars.filter(bar => bar.kind === 'hold');
    // What the JDK locks for its own ends, such as the stream that it prints a stack trace to, gets little
    // room.
    const isMinor = (/** @type {Bar} */ {step}) => step && !step.chapter && placeOf(step.userFrame)?.isJdk;

    bottom = stackBars(holds.filter(bar => !isMinor(bar)), bottom, sizes);
    bottom = stackBars(holds.filter(isMinor), bottom, SIZES.folded);
    bottom = stackBars(bars.filter(bar => bar.kind === 'method'), bottom, sizes);
    const height = Math.ceil(Math.max(bottom + 3 * sizes.gap, sizes.height));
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

/** @param {Scene} scene */
function addArrows({arrows, laneOf}) {
    for (const step of steps) {
        const other = step.op === 'stuck' && step.thread.isInCycle ? step.other : undefined;
        const taking = other && obstacleOf(step);
        const to = taking ?? other?.steps[other.steps.length - 1];

        if (to)
            arrows.push({
                from: step,
                to,
                tone: 'failure',
                bar: taking && laneOf.get(to.thread)?.bars.find(bar => bar.step === to)
            });
        else if (step.after)
            arrows.push({from: step.after, to: step, tone: step.race === step.after ? 'race' : 'edge'});
    }
}

/** The rows that the page opens on: as much of the story as is near the failure. */
function openingRows() {
    const last = failure && data.failure ? failure.row : steps.length - 1;
    const told = steps.slice(Math.max(0, last - OPENING_STEPS.most), last + 1).filter(step => step.chapter);
    return {
        first: Math.max(0, Math.min(last - OPENING_STEPS.least, told[0]?.row ?? last)),
        last,
        told: told.length
    };
}

/**
 * Each step is a unit wide, but those of the story are wider, so that they stand apart in the opening view.
 */
function positionsInOrder() {
    const {first, last, told} = openingRows();
    const storyWidth = Math.max(2, 2 * (last - first) / Math.max(told, 6));
    const widthOf = (/** @type {Step} */ step) => step.chapter ? storyWidth : 1;
    let position = 0;

    return steps.map(step => position += step.row ? (widthOf(steps[step.row - 1]) + widthOf(step)) / 2 : 0);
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

/** One colour is one lock. Those of the story get theirs first, and then those that are held most often. */
function colourLocks() {
    /** @type {Map<number, number>} */
    const weights = new Map();

    for (const {opens, object, chapter, userFrame} of steps) {
        if (opens?.kind === 'hold') {
            const weight = chapter ? steps.length : Number(!placeOf(userFrame)?.isJdk);
            weights.set(object, (weights.get(object) ?? 0) + weight);
        }
    }
    return new Map([...weights]
                       .sort((a, b) => b[1] - a[1])
                       .slice(0, HOLD_COLOURS)
                       .map(([object], rank) => [object, `hold-${rank}`]));
}

/** @param {boolean} isTimed */
function layRun(isTimed) {
    const positions = isTimed ? steps.map(step => step.nanos) : positionsInOrder();
    const position = (/** @type {Step} */ step) => positions[step.row];
    const extent = positions.reduce((last, next) => Math.max(last, next), 1);
    /** @type {Scene} */
    const scene = {lanes: [], laneOf: new Map(), arrows: [], extent, isTimed, position};
    const colours = colourLocks();

    for (const thread of laneThreads)
        addLane(scene, layLane(thread, scene, colours));
    addArrows(scene);
    return scene;
}

/**
 * The step that began the wait which a thread is in at this event, if the timeline has it.
 * @param {Span[]} waits The thread's.
 * @param {number} event
 */
function waitAt(waits, event) {
    const wait = waits[firstThat(waits, span => (span.begin?.event ?? 0) > event) - 1];
    return event && event <= (wait?.end?.event ?? Infinity) ? wait?.begin : undefined;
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

    const waits = threads.map(({spans}) => spans.filter(isWait));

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
            step: waitAt(waits[thread], event),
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
