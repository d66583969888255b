/* The run, as page/run_data.c wrote it, with its numbers turned into references. */

/**
 * Ids count from 1, and 0 stands for none. Links are indexes of steps, and may lead out of the page.
 * @typedef {[thread: number, op: number, event: number, nanos: number, text: number, stack: number,
 *     userFrame: number, object: number, opens: number, label: number, since: number, after: number,
 *     races: number, other: number]} StepRow
 * @typedef {[kind: number, thread: number, start: number, length: number, event: number,
 *     waker: number]} KernelRow
 * @typedef {{method: string, at: string, line: number, isUser: boolean, isJdk: boolean, source: number}}
 * Place
 * @typedef {{path: string, lines: Record<number, string>}} Source
 * @typedef {{kinds: string[], spans: KernelRow[], missing: number}} Kernel
 * @typedef {object} Data
 * @property {string} name
 * @property {string} headline
 * @property {boolean} hasFailed
 * @property {number} failure The index of the step that failed, or 0.
 * @property {boolean} isReplay
 * @property {boolean} isWhole
 * @property {number} first The index of the page's first step.
 * @property {number} total
 * @property {string[]} ops
 * @property {string[]} spanKinds
 * @property {StepRow[]} steps
 * @property {[thread: number, object: number, index: number][]} held The holds that began before the page.
 * @property {string[]} texts
 * @property {string[]} threads
 * @property {number[]} cycle
 * @property {[place: number, caller: number][]} frames
 * @property {Place[]} places
 * @property {number} contextLines
 * @property {Source[]} sources
 * @property {{index: number, thread: number, text: string}[]} story In any order, and with repeats.
 * @property {Kernel} [kernel]
 */

/**
 * @typedef {object} Thread
 * @property {string} name
 * @property {Step[]} steps
 * @property {Span[]} spans
 * @property {boolean} isInCycle
 * @property {Span} [wait] Its latest.
 *
 * @typedef {object} Span
 * @property {string} kind
 * @property {string} label
 * @property {number} object
 * @property {Step|undefined} begin None if it is before the page.
 * @property {Step|undefined} end None if it is after the page, or never comes.
 *
 * @typedef {object} Step
 * @property {number} row
 * @property {Thread} thread
 * @property {string} op
 * @property {number} event
 * @property {number} nanos
 * @property {string} text
 * @property {number} stack
 * @property {number} userFrame
 * @property {number} object
 * @property {Thread|undefined} other
 * @property {Step|undefined} after
 * @property {Step|undefined} race The other access, for both of the pair.
 * @property {Span|undefined} opens
 * @property {number} chapter Its number in the story, or 0.
 */

const data = /** @type {Data} */ (JSON.parse(byId('data').textContent ?? ''));

/** @type {Thread[]} */
const threads = data.threads.map(name => ({name, steps: [], spans: [], isInCycle: false}));
for (const index of data.cycle)
    threads[index].isInCycle = true;

/**
 * @param {Thread} thread
 * @param {string} kind
 * @param {number} object
 * @param {number} text
 * @param {Step} [begin]
 */
function addSpan(thread, kind, object, text, begin) {
    const label = (kind === 'hold' ? 'holds ' : '') + data.texts[text - 1];
    /** @type {Span} */
    const span = {kind, label, object, begin, end: undefined};
    thread.spans.push(span);
    return span;
}

/** @param {Span} span */
function isWait(span) {
    return span.kind === 'wait' || span.kind === 'blocked';
}

/**
 * A thread that is stuck waits from there on, whether or not it had begun to.
 * @param {Thread} thread
 */
function kindOfStandstill({isInCycle, wait}) {
    return isInCycle || (wait?.kind === 'blocked' && !wait.end) ? 'blocked' : 'wait';
}

function readSteps() {
    const earlier = new Map(data.held.map(
        ([thread, object, index]) => [index, addSpan(threads[thread], 'hold', object, object)]));
    /** @type {Step[]} */
    const all = [];
    const origin = data.steps.reduce((least, [, , , nanos]) => Math.min(least, nanos), 0);

    for (const cells of data.steps) {
        const [index, op, event, nanos, text, stack, userFrame, object] = cells;
        const [opens, label, since, after, races, other] = cells.slice(8);
        const row = all.length;
        const thread = threads[index];
        /** @type {Step} */
        const step = {
            row,
            thread,
            event,
            stack,
            userFrame,
            object,
            nanos: nanos - origin,
            op: data.ops[op],
            text: data.texts[text - 1],
            other: threads[other - 1],
            after: all[after - data.first],
            race: races ? all[after - data.first] : undefined,
            opens: undefined,
            chapter: 0,
        };
        const closed = all[since - data.first]?.opens ?? earlier.get(since);
        const paused = thread.steps[thread.steps.length - 1]?.opens;

        if (closed)
            closed.end = step;
        if (paused?.kind === 'preempted')
            paused.end = step;
        if (opens)
            step.opens = addSpan(thread, data.spanKinds[opens], object, label, step);
        else if (step.op === 'stuck')
            step.opens = addSpan(thread, kindOfStandstill(thread), object, text, step);
        if (step.opens && isWait(step.opens)) {
            if (thread.wait)
                thread.wait.end ??= step;
            thread.wait = step.opens;
        }
        if (step.race)
            step.race.race ??= step;
        thread.steps.push(step);
        all.push(step);
    }
    return all;
}

const steps = readSteps();

/** The story is that of the whole run, so some of its steps may lie outside the page. */
function readStory() {
    const lines = data.story.sort((a, b) => a.index - b.index)
                      .filter((line, at, all) => line.index !== all[at - 1]?.index);

    return lines.map(({index, thread, text}, at) => {
        /** @type {Step|undefined} */
        const step = steps[index - data.first];
        if (step)
            step.chapter = at + 1;
        return {step, thread: threads[thread], text};
    });
}

const story = readStory();

/** @type {Step|undefined} Where the page opens. */
const failure = steps[data.failure - data.first] ?? steps.find(step => step.op === 'stuck' && step.chapter) ??
    steps.find(step => step.op === 'stuck');

/** @param {Thread} thread */
function hasFailed(thread) {
    return thread.isInCycle || thread === failure?.thread;
}

/**
 * A span's length in nanoseconds, or 0. A replay's times say little, and are given only for traced methods.
 * @param {Span|undefined} span
 */
function timeOf(span) {
    return span?.begin && span.end && (span.kind === 'method' || !data.isReplay) ?
        span.end.nanos - span.begin.nanos :
        0;
}

/**
 * Its event, or outside a replay its index.
 * @param {Step} step
 */
function numberOf(step) {
    return data.isReplay ? step.event : data.first + step.row;
}

/**
 * @param {number} frame
 * @returns {Place|undefined}
 */
function placeOf(frame) {
    return frame ? data.places[data.frames[frame - 1][0] - 1] : undefined;
}

/** @param {Place|undefined} place */
function lineOf(place) {
    return place && data.sources[place.source - 1]?.lines[place.line];
}

/**
 * The holds of a thread just after a step, of any thread.
 * @param {Thread} thread
 * @param {Step} step
 */
function holdsAt(thread, step) {
    return thread.spans.filter(span => span.kind === 'hold' && (span.begin?.row ?? -1) <= step.row &&
                                   (span.end?.row ?? Infinity) > step.row);
}

/**
 * The step by which another thread took the lock that this one cannot get.
 * @param {Step} step
 */
function obstacleOf(step) {
    if (!step.other || !step.object || (step.op !== 'stuck' && step.op !== 'block'))
        return undefined;
    return holdsAt(step.other, step).find(span => span.object === step.object)?.begin;
}

/**
 * The name of a colour, and of a class, for a step that deserves one.
 * @param {Step} step
 */
function toneOf(step) {
    if (step === failure || step.op === 'fail' || (step.op === 'stuck' && step.chapter))
        return 'failure';
    return step.race ? 'race' : step.op === 'preempt' ? 'preempted' : '';
}

/**
 * The steps in whose thread, text or stack each word of the query occurs, or the event "#N".
 * @param {string} query
 */
function search(query) {
    let found = steps;

    for (const word of query.toLowerCase().split(/\s+/).filter(word => word)) {
        if (/^#\d+$/.test(word)) {
            found = found.filter(step => numberOf(step) === Number(word.slice(1)));
            continue;
        }
        const has = (/** @type {string} */ text) => text.toLowerCase().includes(word);
        const inThreads = new Set(threads.filter(thread => has(thread.name)));
        const inTexts = new Set(data.texts.filter(has));
        const inPlaces = data.places.map(place => has(place.method) || has(place.at));
        const inStacks = [false];

        for (const [place, caller] of data.frames)
            inStacks.push(inPlaces[place - 1] || inStacks[caller]);
        found = found.filter(step => inThreads.has(step.thread) || inTexts.has(step.text) ||
                                 inStacks[step.stack] || has(toneOf(step)));
    }
    return found;
}
