"""Uses a map page as a viewer would. Pixels come from Leaflet, never from our drawing code."""

_PIXEL = """([x, y]) => {
    const pixel = view.map.latLngToContainerPoint([y, x]);
    const { left, top } = view.map.getContainer().getBoundingClientRect();
    return [left + pixel.x, top + pixel.y];
}"""

_COLOUR = """([x, y, selector]) => {
    const canvas = document.querySelector(selector);
    const box = canvas.getBoundingClientRect();
    const density = canvas.width / box.width;
    const at = [(x - box.left) * density, (y - box.top) * density].map(Math.round);
    return [...canvas.getContext("2d").getImageData(...at, 1, 1).data];
}"""


class MapDriver:
    """Places are longitude and latitude, or x and y on a plain plane."""

    def __init__(self, page):
        self.page = page
        page.locator(".gr-panel").wait_for()
        page.evaluate("async () => { window.view = await geoRegress.ready; }")

    def pixel(self, x, y):
        return self.page.evaluate(_PIXEL, [float(x), float(y)])

    def colour(self, x, y, canvas=".gr-features"):
        """The colour drawn at a place, or None where nothing is."""
        *channels, alpha = self.page.evaluate(_COLOUR, [*self.pixel(x, y), canvas])
        return "#" + bytes(channels).hex() if alpha else None

    def hover(self, x, y):
        """The name in the tooltip with the pointer at a place, or None."""
        self.page.mouse.move(*self.pixel(x, y))
        return self._name_in(".gr-tooltip")

    def click(self, x, y):
        """The name of the feature that is explained after a click at a place, or None."""
        self.page.mouse.click(*self.pixel(x, y))
        return self.explained()

    def explained(self):
        return self._name_in(".gr-detail")

    def _name_in(self, card):
        return self.text(f"{card} .gr-name") if self.page.is_visible(card) else None

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end), steps=3)
        self.page.mouse.up()

    def find(self, text):
        """Types in the search box, and gives the names that it offers."""
        self.page.fill(".gr-search input", text)
        return self.texts(".gr-match-name")

    def switch_to(self, label):
        self.page.get_by_label("Colour the map by").select_option(label=label)

    def selected(self):
        """The selected rows, or None with no selection."""
        flags = self.page.evaluate("view.state.get('selection')?.join('')")
        return flags and [row for row, flag in enumerate(flags) if flag == "1"]

    def text(self, selector):
        return self.page.text_content(selector)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def box(self, selector):
        return self.page.locator(selector).bounding_box()

    def legend(self):
        return dict(zip(self.texts(".gr-class-label"), self.texts(".gr-class-count"), strict=True))

    def until_moved(self, action):
        """Does something that moves the map, and waits for it to settle."""
        self.page.evaluate(
            "() => { window.moved = new Promise(r => view.map.once('moveend', r)); }"
        )
        action()
        self.page.evaluate("async () => { await moved; }")
