/* A strip over the chart: the whole run, how often it switches threads, the story, and the part in view. */

class Overview {
    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Chart} chart
     */
    constructor(canvas, chart) {
        this.canvas = canvas;
        this.chart = chart;
        this.switches = steps.filter(step => step.row > 0 && step.thread !== steps[step.row - 1].thread);

        const follow = (/** @type {PointerEvent} */ event) => {
            if (event.buttons)
                chart.centre((event.offsetX - this.xOf(0)) / (this.xOf(1) - this.xOf(0)));
        };
        canvas.addEventListener('pointerdown',
                                event => (canvas.setPointerCapture(event.pointerId), follow(event)));
        canvas.addEventListener('pointermove', follow);
        chart.onPaint = () => this.paint();
    }

    /** @param {number} position */
    xOf(position) {
        const {gutter, room, scene} = this.chart;
        return gutter + MARGIN + position / scene.extent * room;
    }

    /** @param {Iterable<Step>} some */
    countByPixel(some) {
        const counts = new Uint32Array(this.canvas.clientWidth);
        for (const step of some)
            counts[Math.round(this.xOf(this.chart.scene.position(step)))]++;
        return counts;
    }

    paint() {
        const {chart} = this;
        const {clientWidth: width, clientHeight: height} = this.canvas;
        const pen = new Pen(this.canvas, width, height);
        const left = Math.max(chart.gutter, this.xOf(chart.positionAt(chart.gutter)));
        const counts = this.countByPixel(this.switches);
        const most = Math.max(2, ...counts);

        pen.box(left - 2, 0, this.xOf(chart.positionAt(chart.width)) - left + 4, height, 'chosen', 'accent');
        counts.forEach((count, x) => count &&
                           pen.box(x, height - 2, 1, -Math.ceil(count / most * (height - 12)), 'edge'));
        this.countByPixel(chart.matches ?? [])
            .forEach((count, x) => count && pen.box(x - 1, 2, 2, height - 4, 'match'));
        for (const {step} of story)
            if (step)
                pen.circle(this.xOf(chart.scene.position(step)), 6, 2, toneOf(step) || 'running');
        pen.box(0, 0, chart.gutter, height, 'panel');
        pen.text('whole run', 14, height / 2, chart.gutter - 16, 'faint', SMALL_FONT);
    }
}
