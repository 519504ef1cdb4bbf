"""The safety gate: the rules that every form, link and request must pass before it is sent.

`requests` holds the rules that all of them share. `forms`, `links` and `scripts` add those that
need to see a form, a link's place on its page, or what has been typed in a browser.
"""
