"""Goes from page to page in a browser."""


def follow(control):
    """Click, and wait until the page that this opens has loaded.

    A bare click returns while Chromium is still swapping pages, and it then refuses a reload or a script.
    """
    # Or else a page that is still on its way would count as the one that the click opens.
    control.wait_for()
    control.page.wait_for_load_state()
    with control.page.expect_navigation():
        control.click()
