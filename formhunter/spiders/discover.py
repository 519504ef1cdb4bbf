"""The spider that leaves its seeds, in search of new sites on the topic."""

from contextlib import ExitStack

from formhunter.common.errors import InputError
from formhunter.crawl.discovery.queue import DiscoveryQueue
from formhunter.spiders.arguments import DiscoverArguments
from formhunter.spiders.forms import FormsSpider


class DiscoverSpider(FormsSpider):
    """Crawls the seed sites, and then the sites that they link to."""

    name = "discover"
    arguments: DiscoverArguments
    arguments_model = DiscoverArguments

    def open_queue(self, resources: ExitStack) -> DiscoveryQueue:
        self.refuse_shared_queue()
        sites, max_sites = self.read_seeds(resources), self.arguments.max_sites
        if sites.size > max_sites and not (self.job and self.job.is_resumed):
            raise InputError(
                f"the seeds name {sites.size} sites, which is more than"
                f" max_sites={max_sites}: raise it"
            )
        return DiscoveryQueue(
            self.crawler,
            sites,
            max_sites,
            is_focused=self.arguments.order == "best",
            is_adaptive=self.arguments.budget == "adaptive",
        )
