"""Uses a page of linked charts as a viewer would. Pixels come from the axes' own labels."""

import numpy as np

_TICKS = """(plot, axis) => [...plot.querySelectorAll("text:not(.callout)")]
    .filter((text) => (text.getAttribute("y") === "100%" && text.getAttribute("dy") === "14")
        === (axis === "x"))
    .map((text) => [text.textContent, parseFloat(text.getAttribute(axis)) / 100])"""

_MAP_PIXEL = """([x, y]) => {
    const pixel = view.map.latLngToContainerPoint([y, x]);
    const box = view.map.getContainer().getBoundingClientRect();
    return [box.left + pixel.x, box.top + pixel.y];
}"""

_COLOUR = """(canvas, [x, y]) => {
    const box = canvas.getBoundingClientRect();
    const at = [x - box.left, y - box.top].map((p) => Math.floor(p * canvas.width / box.width));
    return [...canvas.getContext("2d").getImageData(...at, 1, 1).data];
}"""

_OVERFLOWING = """() => {
    const limit = document.documentElement.clientWidth + 0.5;
    return [...document.querySelectorAll("body, body *")]
        .filter((node) => !node.closest(".scroller > *, .map-frame > *, .contents a, svg svg *"))
        .filter((node) => node.getBoundingClientRect().right > limit || (
            node.matches("body, .box, .answer") && node.scrollWidth > node.clientWidth + 1))
        .map((node) => node.outerHTML.slice(0, 120));
}"""


class ReportDriver:
    def __init__(self, open_page, html, *, width=1400, height=900, **device):
        self.page = open_page(html, width=width, height=height, **device)
        if device.get("java_script_enabled", True) and "geoRegressReport" in html:
            self.page.evaluate("async () => { window.view = await geoRegress.ready; }")
            self.draw()

    def draw(self):
        self.page.evaluate("async () => (await geoRegressReport).drawAll()")

    def texts(self, selector):
        return [" ".join(text.split()) for text in self.page.locator(selector).all_text_contents()]

    def text(self, selector):
        return " ".join(self.texts(selector))

    def charts(self):
        return self.texts(".chart .box-title")

    def plot(self, key):
        plot = self.page.locator(f"#chart-{key} .plot").first
        plot.evaluate("plot => plot.scrollIntoView({block: 'center'})")
        return plot

    def plot_pixel(self, plot, x, y):
        box = plot.bounding_box()

        def share(axis, value):
            labels, shares = zip(*plot.evaluate(_TICKS, axis), strict=True)
            ticks = [float(label.replace("−", "-")) for label in labels]
            return np.polyval(np.polyfit(ticks, shares, 1), value)

        return box["x"] + box["width"] * share("x", x), box["y"] + box["height"] * share("y", y)

    def map_pixel(self, x, y):
        return self.page.evaluate(_MAP_PIXEL, [float(x), float(y)])

    def plot_colour(self, plot, x, y):
        return plot.locator("canvas").evaluate(_COLOUR, list(self.plot_pixel(plot, x, y)))

    def map_colour(self, x, y):
        return self.page.locator(".gr-features").evaluate(_COLOUR, self.map_pixel(x, y))

    def settle(self):
        self.page.evaluate(
            "() => new Promise(r => requestAnimationFrame(() => requestAnimationFrame(r)))"
        )

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.settle()

    def selected(self):
        marks = self.page.evaluate("[...(view.state.get('selection') ?? [])]")
        return np.flatnonzero(marks).tolist()

    def overflowing(self):
        """Whatever pokes out of the window or out of its box."""
        return self.page.evaluate(_OVERFLOWING)
