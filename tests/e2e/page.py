"""The status page, as its reader sees it."""

from harness.server import until


class Page:
    def __init__(self, browser):
        self.browser = browser

    def open(self, server, address="", login=""):
        self.browser.get(f"http://{login}127.0.0.1:{server.http_port}/{address}")
        self.shows("#pause", "Live")

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def go(self, address):
        self.run("location.hash = arguments[0]", address)

    def address(self):
        return self.run("return location.hash")

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".filter(node => node.checkVisibility()).map(node => node.textContent)",
                        selector)

    def shows(self, selector, text):
        until(lambda: text in "".join(self.texts(selector)), f"{text} in {selector}")

    def lists(self, selector, texts):
        until(lambda: self.texts(selector) == texts, f"{texts} as {selector}")

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def follow(self, text):
        # Selenium's own search by a link's text takes seconds on a long list.
        find = ("return [...document.links]"
                ".find(link => link.textContent === arguments[0] && link.checkVisibility())")
        until(lambda: self.run(find, text), f"the link {text}").click()

    def top_of(self, selector):
        return self.run("return document.querySelector(arguments[0]).getBoundingClientRect().top",
                        selector)

    def cut_off(self, selector):
        """The texts of those that overflow their cell or the screen."""
        return self.run("""
            return [...document.querySelectorAll(arguments[0])].filter(node => {
                const cell = node.closest("td") ?? node;
                return cell.scrollWidth > cell.clientWidth + 1
                    || node.getBoundingClientRect().right > innerWidth;
            }).map(node => node.textContent)""", selector)

    def fits(self):
        return self.run("return document.documentElement.scrollWidth <= innerWidth")

    def complaints(self):
        return [entry["message"] for entry in self.browser.get_log("browser")]
