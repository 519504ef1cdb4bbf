"""The Scrapy project. Add your own settings here: they outrank those in defaults.py."""

BOT_NAME = "formhunter"
ADDONS = {"formhunter.addon.Addon": 0}
SPIDER_MODULES = ["formhunter.spiders"]
COMMANDS_MODULE = "formhunter.commands"
LOG_LEVEL = "INFO"
