/* Ties the views to one selection, and to the buttons and keys. */

const ZOOM_FACTOR = 2;

const chart = new Chart(byId('chart'), layRun(!data.isReplay && !story.length), select);
const overview = new Overview(/** @type {HTMLCanvasElement} */ (byId('overview')), chart);
const storyList = new StoryList(byId('story'), select);
const stepList = new StepList(byId('steps'), select);
const searchBox = /** @type {HTMLInputElement} */ (byId('search'));
/** @type {Chart|undefined} */
let kernelChart;

/** @param {Step|undefined} step */
function select(step) {
    if (!step)
        return;
    chart.selected = step;
    chart.reveal(step.thread, chart.scene.position(step));
    storyList.select(step);
    stepList.select(step);
    byId('details').replaceChildren(...describeStep(step, select));
    byId('details').scrollTop = 0;

    const bar = kernelChart?.scene.laneOf.get(step.thread)?.bars.find(bar => bar.step === step);
    if (bar)
        kernelChart?.reveal(step.thread, bar.from);
}

/** A run that passed is shown whole. */
function goHome() {
    const {first, last} = openingRows();

    if (data.hasFailed && steps.length)
        chart.fit(chart.scene.position(steps[first]), chart.scene.position(steps[last]));
    else
        chart.fit();
    select(failure ?? steps[data.hasFailed ? last : 0]);
}

/** @param {boolean} isStory */
function showTab(isStory) {
    byId('story').hidden = !isStory;
    byId('steps').hidden = isStory;
    byId('story-tab').setAttribute('aria-pressed', String(isStory));
    byId('steps-tab').setAttribute('aria-pressed', String(!isStory));
}

function nameAxis() {
    byId('axis').textContent = chart.scene.isTimed ? 'By order' : 'By time';
}

function toggleAxis() {
    chart.show(layRun(!chart.scene.isTimed));
    chart.fit();
    nameAxis();
    select(chart.selected);
}

/** @param {Thread|undefined} thread */
function toggleLane(thread) {
    if (thread && !openThreads.delete(thread))
        openThreads.add(thread);
    chart.show(layRun(chart.scene.isTimed));
}

function toggleTheme(isDark = !document.documentElement.classList.contains('dark')) {
    document.documentElement.classList.toggle('dark', isDark);
    chart.repaint();
    kernelChart?.repaint();
}

function runSearch() {
    const found = search(searchBox.value);
    const isSearching = found !== steps;

    chart.matches = isSearching ? new Set(found) : undefined;
    chart.repaint();
    showTab(false);
    stepList.show(found);
    byId('found').textContent = isSearching ? counted(found.length, 'match', 'matches') : '';
}

/**
 * Selects the nearest of these steps that comes before or after the selected one.
 * @param {Step[]} some
 * @param {boolean} isForward
 */
function selectNext(some, isForward, wraps = false) {
    const row = chart.selected?.row ?? -1;
    const index =
        isForward ? firstThat(some, step => step.row > row) : firstThat(some, step => step.row >= row) - 1;
    select(some[wraps ? (index + some.length) % some.length : index]);
}

/** @param {boolean} isDown */
function selectInNextLane(isDown) {
    const from = chart.selected;
    const lanes = chart.scene.lanes.filter(lane => lane.marks.length);
    const marks = lanes[lanes.findIndex(lane => lane.thread === from?.thread) + (isDown ? 1 : -1)]?.marks;
    if (!from || !marks)
        return;
    const index = firstThat(marks, step => step.row > from.row);
    const distance = (/** @type {Step|undefined} */ step) => Math.abs((step?.row ?? Infinity) - from.row);

    select(distance(marks[index - 1]) <= distance(marks[index]) ? marks[index - 1] : marks[index]);
}

const storySteps = steps.filter(step => step.chapter);

/**
 * @param {KeyboardEvent} event
 * @param {boolean} isForward
 */
function moveAcross(event, isForward) {
    selectNext(event.shiftKey && chart.selected ? chart.selected.thread.steps : steps, isForward);
}

/**
 * @param {KeyboardEvent} event
 * @param {boolean} isDown
 */
function moveDown(event, isDown) {
    const within = (/** @type {string} */ id) => byId(id).contains(/** @type {Node} */ (event.target));

    if (within('steps') || within('story'))
        selectNext(within('steps') ? stepList.shown : storySteps, isDown);
    else
        selectInNextLane(isDown);
}

/** @type {Record<string, (event: KeyboardEvent) => void>} */
const keyActions = {
    'ArrowLeft': event => moveAcross(event, false),
    'ArrowRight': event => moveAcross(event, true),
    'ArrowUp': event => moveDown(event, false),
    'ArrowDown': event => moveDown(event, true),
    'Home': () => select(steps[0]),
    'End': () => select(steps[steps.length - 1]),
    'p': () => selectNext(storySteps, false),
    'n': () => selectNext(storySteps, true),
    'b': () => select(chart.selected && (obstacleOf(chart.selected) ?? chart.selected.after)),
    'f': goHome,
    '+': () => chart.zoom(ZOOM_FACTOR),
    '=': () => chart.zoom(ZOOM_FACTOR),
    '-': () => chart.zoom(1 / ZOOM_FACTOR),
    '0': () => chart.fit(),
    '/': () => searchBox.select(),
    'o': () => toggleLane(chart.selected?.thread),
    't': toggleAxis,
    'l': () => document.body.classList.toggle('tall'),
    'd': () => toggleTheme(),
    '?': () => /** @type {HTMLDialogElement} */ (byId('keys')).showModal(),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || byId('keys').hasAttribute('open'))
        return;
    if (event.key === 'Escape' && (searchBox.value || event.target === searchBox)) {
        searchBox.value = '';
        runSearch();
        byId('chart').focus();
    } else if (event.target === searchBox) {
        if (event.key === 'Enter')
            selectNext(stepList.shown, !event.shiftKey, true);
    } else if (event.key in keyActions) {
        event.preventDefault();
        keyActions[event.key](event);
    }
}

function describeRun() {
    const facts = [data.name, counted(chart.scene.lanes.length, 'thread'), counted(data.total, 'step')];

    if (steps.length < data.total)
        facts.push(`this page has ${steps.length.toLocaleString('en')} of them, and --perfetto gives all`);
    if (!data.isWhole)
        facts.push('the timeline stops before the run did');
    document.title = `${data.name} · reweave`;
    const names = new Intl.ListFormat('en').format(data.cycle.map(thread => `"${threads[thread].name}"`));

    byId('headline').textContent =
        data.cycle.length > 1 && !data.failure ? `Deadlock: ${names} wait for each other` : data.headline;
    byId('headline').className = data.hasFailed ? 'failure' : '';
    byId('facts').textContent = facts.join(' · ');
    byId('home').hidden = !data.hasFailed;
    byId('story-tab').hidden = !story.length;
}

/** @param {Kernel} kernel */
function offerKernel(kernel) {
    byId('kernel').hidden = false;
    byId('kernel-note').textContent = kernel.missing ?
        `(${counted(kernel.missing, 'span or event is', 'spans or events are')} missing)` :
        '';
    byId('kernel').addEventListener(
        'toggle', () => kernelChart ??= new Chart(byId('kernel-chart'), layKernel(kernel), select));
}

function start() {
    const prefersDark = matchMedia('(prefers-color-scheme: dark)');
    const buttonKeys = {
        'home': 'f',
        'zoom-in': '+',
        'zoom-out': '-',
        'fit': '0',
        'axis': 't',
        'tall': 'l',
        'theme': 'd',
        'help': '?'
    };

    prefersDark.addEventListener('change', () => toggleTheme(prefersDark.matches));
    toggleTheme(prefersDark.matches);
    for (const [id, key] of Object.entries(buttonKeys))
        byId(id).addEventListener('click', () => keyActions[key](new KeyboardEvent('keydown')));
    byId('story-tab').addEventListener('click', () => showTab(true));
    byId('steps-tab').addEventListener('click', () => showTab(false));
    searchBox.addEventListener('input', runSearch);
    addEventListener('keydown', onKey);
    chart.onName = toggleLane;

    describeRun();
    nameAxis();
    showTab(story.length > 0);
    if (data.kernel)
        offerKernel(data.kernel);
    chart.resize();
    goHome();
}

start();
