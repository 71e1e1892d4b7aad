"""A build hook that tabulates model prices from genai-prices, which takes too long to import in an audit."""

from pathlib import Path

from genai_prices import Usage, calc_price
from genai_prices.data import providers
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

MAKERS = ("anthropic", "openai", "google", "deepseek", "mistral", "x-ai", "moonshotai", "zai", "minimax")
SAMPLE = 1000  # Few enough tokens to stay below every long-context tier.
SAMPLES = (
    Usage(input_tokens=SAMPLE),
    Usage(output_tokens=SAMPLE),
    Usage(input_tokens=SAMPLE, cache_read_tokens=SAMPLE),
    Usage(input_tokens=SAMPLE, cache_write_tokens=SAMPLE),
)


def rows():
    for provider in sorted((each for each in providers if each.id in MAKERS), key=lambda each: MAKERS.index(each.id)):
        for model in provider.models:
            try:
                prices = [calc_price(usage, model.id, provider_id=provider.id).total_price for usage in SAMPLES]
            except (LookupError, ValueError):
                continue
            if prices[0] and prices[1]:
                yield "\t".join([model.id, *(f"{float(price) * 1e6 / SAMPLE:g}" for price in prices)]) + "\n"


class PricesHook(BuildHookInterface):
    def initialize(self, version, build_data):
        Path(self.root, "src/watchbill/auditing/prices.tsv").write_text("".join(rows()), encoding="utf-8")
