/*
 * Making elements and wording numbers. The scripts are joined into one, in the order of page/page.mk.
 *
 * The program's text reaches the document only as text nodes. The page's policy makes the browser refuse
 * any string that a script offers as markup.
 */
'use strict';

/**
 * @param {string} id
 * @returns {HTMLElement}
 */
function byId(id) {
    const found = document.getElementById(id);
    if (!found)
        throw new Error(`the page has no #${id}`);
    return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node|string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, className, ...children) {
    const made = document.createElement(tag);
    made.className = className;
    made.append(...children);
    return made;
}

/**
 * @param {string} className
 * @param {() => void} action
 * @param {(Node|string)[]} children
 */
function button(className, action, ...children) {
    const made = element('button', className, ...children);
    made.addEventListener('click', action);
    return made;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun, plural = `${noun}s`) {
    return `${count.toLocaleString('en')} ${count === 1 ? noun : plural}`;
}

/**
 * With enough digits to tell it from a time that is `precision` away.
 * @param {number} nanos
 */
function duration(nanos, precision = nanos / 100) {
    const power = clamp(Math.floor(Math.log10(Math.max(nanos, precision, 1)) / 3), 0, 3);
    const digits = clamp(Math.ceil(3 * power - Math.log10(Math.max(precision, 1))), 0, 9);
    return `${(nanos / 1000 ** power).toFixed(digits)} ${['ns', 'µs', 'ms', 's'][power]}`;
}

/**
 * The index of the first item that passes a test which, once it holds, holds for all later ones.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => boolean} test
 */
function firstThat(items, test) {
    let low = 0;
    for (let high = items.length; low < high;) {
        const middle = (low + high) >> 1;
        if (test(items[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}
