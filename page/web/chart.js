/* A window on a scene, which the pointer moves and zooms. The browser scrolls it up and down. */

/** No step is drawn wider than this, and no nanosecond wider than a pixel. */
const WIDEST_STEP = 320;
const GUTTER_LIMIT = 220;
const MARGIN = 28;
/** A pointer that moves less than this has clicked. */
const DRAG_DISTANCE = 4;

class Chart {
    /**
     * @param {HTMLElement} box
     * @param {Scene} scene
     * @param {(step: Step) => void} choose
     */
    constructor(box, scene, choose) {
        this.box = box;
        this.canvas = element('canvas', '');
        this.content = element('div', '', this.canvas);
        this.scene = scene;
        /** The position at the gutter's edge, and the pixels to a unit. */
        this.left = 0;
        this.scale = 1;
        this.width = this.height = this.gutter = 0;
        /** @type {Step|undefined} */
        this.selected = undefined;
        /** @type {Set<Step>|undefined} */
        this.matches = undefined;
        /** @type {Target[]} */
        this.targets = [];
        this.isStale = false;
        this.onPaint = () => {};
        this.onName = (/** @type {Thread} */ _) => {};

        box.append(this.content);
        box.addEventListener('scroll', () => this.repaint());
        this.followPointer(choose);
        this.show(scene);
        new ResizeObserver(() => this.resize()).observe(box);
    }

    /** @param {Scene} scene */
    show(scene) {
        const last = scene.lanes[scene.lanes.length - 1];
        const pen = new Pen(this.canvas, 1, 1);
        const longest =
            scene.lanes.reduce((name, {thread}) => thread.name.length > name.length ? thread.name : name, '');

        this.scene = scene;
        this.content.style.height = `${AXIS_HEIGHT + (last ? last.top + last.height : 0)}px`;
        this.gutter = Math.round(
            clamp(pen.measure(longest, BOLD_FONT) + 30, 80, Math.min(GUTTER_LIMIT, innerWidth / 4)));
        this.resize();
    }

    resize() {
        const before = this.width - this.gutter;
        this.width = this.box.clientWidth;
        this.height = this.box.clientHeight;
        this.canvas.style.width = `${this.width}px`;
        this.canvas.style.height = `${Math.min(this.height, this.content.offsetHeight)}px`;
        if (before > 0 && this.width > this.gutter)
            this.move(this.left, this.scale * (this.width - this.gutter) / before);
        else
            this.fit();
    }

    repaint() {
        if (this.isStale)
            return;
        this.isStale = true;
        requestAnimationFrame(() => {
            this.isStale = false;
            this.targets =
                new Painter(this, new Pen(this.canvas, this.width, this.canvas.clientHeight)).paint();
            this.onPaint();
        });
    }

    /** @param {number} position */
    xOf(position) {
        return this.gutter + (position - this.left) * this.scale;
    }

    /** @param {number} x */
    positionAt(x) {
        return this.left + (x - this.gutter) / this.scale;
    }

    /** @param {Lane} lane */
    yOf(lane) {
        return AXIS_HEIGHT + lane.top - this.box.scrollTop;
    }

    /** @param {Step} step */
    pointOf(step) {
        const lane = this.scene.laneOf.get(step.thread);
        return {x: this.xOf(this.scene.position(step)), y: lane ? this.yOf(lane) + lane.base : NaN};
    }

    /** The pixels between the margins. The right one has room for the last step's label. */
    get room() {
        return Math.max(1, (this.width - this.gutter) * 0.85 - MARGIN);
    }

    /** @param {number} scale */
    allowedScale(scale) {
        const widest = this.scene.isTimed ? 1 : WIDEST_STEP;
        return Math.min(widest, Math.max(scale, this.room / this.scene.extent));
    }

    /**
     * @param {number} left
     * @param {number} scale
     */
    move(left, scale = this.scale) {
        this.scale = this.allowedScale(scale);
        this.left = clamp(left, -MARGIN / this.scale, this.scene.extent - (this.room + MARGIN) / this.scale);
        this.repaint();
    }

    /** Shows this stretch, as nearly as the limits allow. */
    fit(from = 0, to = this.scene.extent) {
        const scale = this.allowedScale(this.room / (to - from));
        this.move(to - (this.room + MARGIN) / scale, scale);
    }

    /**
     * What is at `x` stays there. That is the selected step if it is in sight, or else the middle.
     * @param {number} factor
     */
    zoom(factor, x = this.selected ? this.pointOf(this.selected).x : NaN) {
        const anchor = x >= this.gutter && x <= this.width ? x : (this.gutter + this.width) / 2;
        const scale = this.allowedScale(this.scale * factor);
        this.move(this.positionAt(anchor) - (anchor - this.gutter) / scale, scale);
    }

    /** @param {number} position */
    centre(position) {
        this.move(position - (this.width - this.gutter) / 2 / this.scale);
    }

    /**
     * Moves only if this is out of sight.
     * @param {Thread} thread
     * @param {number} position
     */
    reveal(thread, position) {
        const lane = this.scene.laneOf.get(thread);
        const x = this.xOf(position);

        if (x < this.gutter + BADGE_RADIUS || x > this.width - BADGE_RADIUS)
            this.centre(position);
        if (lane)
            this.box.scrollTop = Math.min(
                lane.top, Math.max(this.box.scrollTop, AXIS_HEIGHT + lane.top + lane.height - this.height));
        this.repaint();
    }

    /**
     * The topmost target, but among marks that overlap, the nearest.
     * @param {MouseEvent} event
     */
    targetAt({offsetX: x, offsetY: y}) {
        const hits = this.targets.filter(box => x >= box.x - 1 && x <= box.x + box.width + 1 && y >= box.y &&
                                             y <= box.y + box.height);
        const top = hits[hits.length - 1];
        const distance = (/** @type {Target} */ box) => Math.abs(box.x + box.width / 2 - x);

        return top?.isMark && !top.step?.chapter ?
            hits.filter(box => box.isMark).sort((a, b) => distance(a) - distance(b))[0] :
            top;
    }

    /** @param {PointerEvent} event */
    hover(event) {
        const target = this.targetAt(event);
        const tip = byId('tip');

        tip.textContent = target?.tip() ?? '';
        tip.hidden = !tip.textContent;
        tip.style.left = `${clamp(event.clientX + 12, 0, innerWidth - tip.offsetWidth - 16)}px`;
        tip.style.top = `${event.clientY + 16}px`;
        this.canvas.style.cursor = target?.step || target?.thread ? 'pointer' : 'grab';
    }

    /** @param {(step: Step) => void} choose */
    followPointer(choose) {
        const canvas = this.canvas;
        let grip = {x: 0, left: 0, hasMoved: false};

        canvas.addEventListener('pointerdown', event => {
            grip = {x: event.clientX, left: this.left, hasMoved: false};
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener('pointermove', event => {
            if (!canvas.hasPointerCapture(event.pointerId))
                return this.hover(event);
            grip.hasMoved ||= Math.abs(event.clientX - grip.x) >= DRAG_DISTANCE;
            if (grip.hasMoved) {
                byId('tip').hidden = true;
                this.move(grip.left - (event.clientX - grip.x) / this.scale);
            }
        });
        canvas.addEventListener('click', event => {
            const target = grip.hasMoved ? undefined : this.targetAt(event);
            if (target?.step)
                choose(target.step);
            else if (target?.thread)
                this.onName(target.thread);
        });
        canvas.addEventListener('dblclick',
                                event => event.offsetX > this.gutter && this.zoom(3, event.offsetX));
        canvas.addEventListener('pointerleave', () => byId('tip').hidden = true);
        canvas.addEventListener('wheel', event => {
            const across = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;

            byId('tip').hidden = true;
            if (event.ctrlKey || event.metaKey)
                this.zoom(2 ** (-clamp(event.deltaY, -50, 50) / 80), event.offsetX);
            else if (event.shiftKey || Math.abs(across) > Math.abs(event.deltaY))
                this.move(this.left + across / this.scale);
            else
                return;
            event.preventDefault();
        }, {passive: false});
    }
}
