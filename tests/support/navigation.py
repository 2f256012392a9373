"""Goes from page to page in a browser."""


def follow(control):
    """Click, and wait until the page that this opens has loaded.

    A bare click returns while Chromium is still swapping pages, and it then refuses a reload or a script.
    """
    with control.page.expect_navigation():
        control.click()
