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
        return element('p', 'faint',
                       place.isUser ? 'Its source was not found. Name the folder with --sources.' : '');
    const code = element('div', 'code');

    code.title = source.path;
    for (let line = place.line - data.contextLines; line <= place.line + data.contextLines; line++)
        if (line in source.lines)
            code.append(element('div', line === place.line ? 'here' : '', element('span', '', String(line)),
                                source.lines[line]));
    return code;
}

/**
 * The source stands under one frame, at first the user's innermost. The frames within that are folded.
 * @param {Step} step
 */
function describeStack(step) {
    const source = element('div', '');
    const list = element('ol', '');
    const inner = element('ol', '');

    source.id = 'source';
    list.id = 'stack';
    for (let frame = step.stack; frame; frame = data.frames[frame - 1][1]) {
        const place = /** @type {Place} */ (placeOf(frame));
        const open = () => {
            list.querySelector('[aria-current]')?.removeAttribute('aria-current');
            made.setAttribute('aria-current', 'true');
            source.replaceChildren(describeSource(place));
            made.after(source);
            source.scrollIntoView({block: 'nearest'});
        };
        const made =
            button(place.isUser ? '' : 'faint', open, place.method, element('wbr', ''), `(${place.at})`);

        if (frame === step.userFrame && inner.children.length) {
            const summary = `in ${inner.lastChild?.textContent?.replace(/\(.*/, '')}`;
            list.append(
                element('li', '', element('details', '', element('summary', 'faint', summary), inner)));
        }
        (frame === step.userFrame || list.children.length ? list : inner).append(element('li', '', made));
        if (frame === step.userFrame)
            open();
    }
    return list;
}

/**
 * @param {Step} step
 * @param {(step: Step) => void} choose
 */
function describeStep(step, choose) {
    const nanos = timeOf(step.opens);
    const facts = [data.isReplay ? `Event ${step.event}` : `At ${duration(step.nanos, 1000)}`];

    if (nanos)
        facts.push(`takes ${duration(nanos)}${data.isReplay ? ' in the replay' : ''}`);
    if (data.isReplay && step.event)
        facts.push(`to debug it: reweave replay --debug --break-at ${step.event}`);
    return [
        element('h2', '', `${step.thread.name} `, element('span', toneOf(step), step.text)),
        element('p', 'faint', facts.join(' · ')),
        describeTies(step, choose),
        describeStack(step),
    ];
}
