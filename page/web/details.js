/* All that is known of the selected step: the steps that it is tied to, its source lines and its stack. */

const LISTED_HOLDS = 8;

/**
 * @param {Step} step
 * @param {(step: Step) => void} choose
 */
function describeTies(step, choose) {
    const list = element('ul', '');
    /**
     * @param {string} words
     * @param {Step|undefined} other
     */
    const add = (words, other, tone = '', text = `${other?.thread.name} ${other?.text}`) => {
        if (other)
            list.append(element('li', '', element('span', tone, `${words} `),
                                button('link', () => choose(other), text), ' ',
                                element('span', 'at', placeOf(other.userFrame)?.at ?? '')));
    };

    add('Races with:', step.race, 'race');
    add('The lock is held since:', obstacleOf(step), 'failure');
    add('Comes after:', step.after === step.race ? undefined : step.after);
    add(step.op === 'preempt' ? 'Goes on when:' : 'Lasts until:', step.opens?.end);
    for (const hold of holdsAt(step.thread, step).slice(-LISTED_HOLDS)) {
        if (!hold.begin)
            list.append(element('li', '', `The thread ${hold.label}`));
        else if (hold.begin !== step)
            add('The thread', hold.begin, '', hold.label);
    }
    return list;
}

/** @param {Place} place */
function describeSource(place) {
    const source = data.sources[place.source - 1];
    if (lineOf(place) === undefined)
        return place.isUser ?
            [element('h3', '', `The source of ${place.at} was not found; name its folder with --sources`)] :
            [];
    const code = element('div', 'code');

    for (let line = place.line - data.contextLines; line <= place.line + data.contextLines; line++)
        if (line in source.lines)
            code.append(element('div', line === place.line ? 'here' : '', element('span', '', String(line)),
                                source.lines[line]));
    return [element('h3', '', source.path), code];
}

/** @param {Step} step */
function describeStack(step) {
    const source = element('div', '');
    const list = element('ol', '');

    source.id = 'source';
    list.id = 'stack';
    for (let frame = step.stack; frame; frame = data.frames[frame - 1][1]) {
        const place = /** @type {Place} */ (placeOf(frame));
        const open = () => {
            list.querySelector('[aria-current]')?.removeAttribute('aria-current');
            made.setAttribute('aria-current', 'true');
            source.replaceChildren(...describeSource(place));
        };
        const made = button(place.isUser ? '' : 'faint', open, `${place.method}(${place.at})`);

        list.append(element('li', '', made));
        if (frame === step.userFrame)
            open();
    }
    return step.stack ? [source, element('h3', '', 'Stack'), list] : [];
}

/**
 * @param {Step} step
 * @param {(step: Step) => void} choose
 */
function describeStep(step, choose) {
    const end = step.opens?.end;
    const facts = [data.isReplay ? `Event ${step.event}` : `At ${duration(step.nanos, 1000)}`];

    if (end && (step.opens?.kind === 'method' || !data.isReplay))
        facts.push(`takes ${duration(end.nanos - step.nanos)}${data.isReplay ? ' in the replay' : ''}`);
    if (data.isReplay && step.event)
        facts.push(`to debug it: reweave replay --debug --break-at ${step.event}`);
    return [
        element('h2', '', `${step.thread.name} `, element('span', toneOf(step), step.text)),
        element('p', 'faint', facts.join(' · ')),
        describeTies(step, choose),
        ...describeStack(step),
    ];
}
