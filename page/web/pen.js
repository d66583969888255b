/* Drawing on a canvas in the page's pixels and the style sheet's colours. */

const FONT = '12px system-ui, sans-serif';
const BOLD_FONT = `bold ${FONT}`;
const SMALL_FONT = '11px system-ui, sans-serif';

class Pen {
    /**
     * Gives the canvas this size, and clears it.
     * @param {HTMLCanvasElement} canvas
     * @param {number} width
     * @param {number} height
     */
    constructor(canvas, width, height) {
        canvas.width = Math.round(width * devicePixelRatio);
        canvas.height = Math.round(height * devicePixelRatio);
        this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
        this.context.scale(devicePixelRatio, devicePixelRatio);
        this.context.textBaseline = 'middle';
        this.style = getComputedStyle(canvas);
        /** @type {Record<string, string>} */
        this.colours = {};
        this.box(0, 0, width, height, 'back');
    }

    /** @param {string} name */
    colour(name) {
        return this.colours[name] ??= this.style.getPropertyValue(`--${name}`);
    }

    /**
     * @param {number} x
     * @param {number} y
     * @param {number} width
     * @param {number} height
     * @param {string} fill
     */
    box(x, y, width, height, fill, outline = '') {
        this.context.fillStyle = this.colour(fill);
        this.context.fillRect(x, y, width, height);
        if (outline)
            this.path(outline, 1, [], path => path.rect(x + 0.5, y + 0.5, width - 1, height - 1));
    }

    /**
     * @param {string} colour
     * @param {number} width
     * @param {number[]} dashes
     * @param {(path: CanvasPath) => void} trace
     */
    path(colour, width, dashes, trace, fill = '') {
        const context = this.context;
        context.beginPath();
        trace(context);
        if (fill) {
            context.fillStyle = this.colour(fill);
            context.fill();
        }
        context.strokeStyle = this.colour(colour);
        context.lineWidth = width;
        context.setLineDash(dashes);
        context.stroke();
    }

    /**
     * @param {number} x
     * @param {number} y
     * @param {number} radius
     * @param {string} fill
     */
    circle(x, y, radius, fill, outline = fill, width = 1.5) {
        this.path(outline, width, [], path => path.arc(x, y, radius, 0, 2 * Math.PI), fill);
    }

    /**
     * Leaves and arrives upright, and goes across at the height `across`.
     * @param {{x: number, y: number}} from
     * @param {{x: number, y: number}} tip
     * @param {number} across
     * @param {string} colour
     * @param {number} width
     * @param {number[]} dashes
     */
    arrow(from, tip, across, colour, width, dashes) {
        const neck = tip.y - Math.sign(tip.y - from.y) * (3 + 2 * width);
        const turn = clamp(across, Math.min(from.y, neck), Math.max(from.y, neck));
        const bend = clamp((tip.x - from.x) / 2, -24, 24);

        this.path(colour, width, dashes, path => {
            path.moveTo(from.x, from.y);
            path.quadraticCurveTo(from.x, turn, from.x + bend, turn);
            path.lineTo(tip.x - bend, turn);
            path.quadraticCurveTo(tip.x, turn, tip.x, neck);
        });
        this.path(colour, 1, [], path => {
            path.moveTo(tip.x, tip.y);
            path.lineTo(tip.x - 1.5 - width, neck);
            path.lineTo(tip.x + 1.5 + width, neck);
            path.closePath();
        }, colour);
    }

    /**
     * @param {string} text
     * @param {string} font
     */
    measure(text, font) {
        this.context.font = font;
        return this.context.measureText(text).width;
    }

    /**
     * Shortens the text to the room. With a `halo`, it stays readable over lines.
     * @param {string} text
     * @param {number} x
     * @param {number} y
     * @param {number} room
     * @param {string} colour
     */
    text(text, x, y, room, colour, font = FONT, halo = false) {
        const context = this.context;
        let shown = text;

        for (let width = this.measure(text, font), length = text.length; width > room && length > 0;) {
            length = Math.min(length - 1, Math.floor(length * room / width));
            shown = length > 2 ? `${text.slice(0, length)}…` : '';
            width = this.measure(shown, font);
        }
        if (halo) {
            context.strokeStyle = this.colour('back');
            context.lineWidth = 4;
            context.lineJoin = 'round';
            context.setLineDash([]);
            context.strokeText(shown, x, y);
        }
        context.fillStyle = this.colour(colour);
        context.fillText(shown, x, y);
    }
}
