/* The story, and the list of steps, which has elements only for the rows in sight. */

/** As in the style sheet. */
const ROW_HEIGHT = 22;

class StoryList {
    /**
     * @param {HTMLElement} box
     * @param {(step: Step) => void} choose
     */
    constructor(box, choose) {
        let file = '';

        this.buttons = story.map(({step, thread, text}, index) => {
            const tone = step ? toneOf(step) : 'faint';
            const place = step && placeOf(step.userFrame);
            const words =
                element('span', 'words',
                        element('span', '', element('b', '', thread.name), ' ', element('span', tone, text)));
            const made =
                button(thread === story[index - 1]?.thread ? '' : 'switch', () => step && choose(step),
                       element('span', `badge ${tone}`, element('b', '', String(index + 1))), words);

            if (place) {
                // A file is named only where it changes.
                const at = file && place.at.startsWith(file) ? place.at.slice(file.length - 1) : place.at;
                file = place.at.match(/.*:/)?.[0] ?? '';
                words.append(element('span', 'line', element('code', '', lineOf(place)?.trim() ?? ''),
                                     element('span', 'at', at)));
            }
            made.disabled = !step;
            box.append(element('li', '', made));
            return made;
        });
    }

    /** @param {Step} step */
    select(step) {
        this.buttons.forEach((made, index) =>
                                 made.setAttribute('aria-current', String(index + 1 === step.chapter)));
        this.buttons[step.chapter - 1]?.scrollIntoView({block: 'nearest'});
    }
}

class StepList {
    /**
     * @param {HTMLElement} box
     * @param {(step: Step) => void} choose
     */
    constructor(box, choose) {
        this.box = box;
        this.choose = choose;
        this.content = box.appendChild(element('div', ''));
        this.shown = steps;
        /** @type {Step|undefined} */
        this.selected = undefined;
        box.addEventListener('scroll', () => this.fill());
        new ResizeObserver(() => this.select(this.selected)).observe(box);
    }

    /** @param {Step[]} shown */
    show(shown) {
        this.shown = shown;
        this.select(this.selected);
    }

    /**
     * The position in the list of this step, or of the first one after it.
     * @param {Step|undefined} step
     */
    indexOf(step) {
        return firstThat(this.shown, other => other.row >= (step?.row ?? 0));
    }

    /** @param {Step|undefined} step */
    select(step) {
        const {box} = this;
        const top = this.indexOf(step) * ROW_HEIGHT;

        this.selected = step;
        this.content.style.height = `${this.shown.length * ROW_HEIGHT}px`;
        if (top < box.scrollTop || top + ROW_HEIGHT > box.scrollTop + box.clientHeight)
            box.scrollTop = top - box.clientHeight / 2;
        this.fill();
    }

    fill() {
        const first = Math.floor(this.box.scrollTop / ROW_HEIGHT);
        const inSight = this.shown.slice(first, first + Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 1);

        this.content.replaceChildren(...inSight.map((step, offset) => {
            const isSwitch = this.shown[first + offset - 1]?.thread !== step.thread;
            const row = element('div', isSwitch ? 'row switch' : 'row',
                                element('span', 'faint', `#${numberOf(step)}`),
                                element(isSwitch ? 'b' : 'span', isSwitch ? '' : 'faint', step.thread.name),
                                element('span', toneOf(step), step.text),
                                element('span', 'at', placeOf(step.userFrame)?.at ?? ''));

            row.id = `step-${step.row}`;
            row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
            row.setAttribute('role', 'option');
            row.setAttribute('aria-selected', String(step === this.selected));
            row.addEventListener('click', () => this.choose(step));
            return row;
        }));
        this.box.setAttribute('aria-activedescendant', `step-${this.selected?.row}`);
    }
}
