"""Chromium with no way out: it resolves no name, and each request is stopped before it leaves."""

import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


@contextmanager
def launch_chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_NETWORK)
        yield browser
        browser.close()


def open_offline(context, path, requests, errors):
    """Opens a file, and adds the addresses it asks for and its script errors to the two lists."""

    def block_all_but_the_page(route):
        if route.request.url == path.as_uri():
            route.continue_()
        else:
            requests.append(route.request.url)
            route.abort()

    context.route("**/*", block_all_but_the_page)
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.goto(path.as_uri())
    return page
