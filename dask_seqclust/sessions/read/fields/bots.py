"""Tells the user agents that declare themselves programs from those of people."""

import polars as pl

_WORDS = r"""
    bot(?:[^a-z]|s\b|$) \bbot crawl spider scrap slurp fetch archiver indexer checker validator
    monitor uptime health.?check probe scann?er \bscan preview headless lighthouse phantomjs
    selenium puppeteer playwright prerender synthetic webhook feed \brss aggregator sitemap
    inspect analy[sz]er research survey harvest extractor screenshot parser favicon scan\b -user/
    [\x20-]agent(?:[/);]|$) subscribers
    https?:// www\. [a-z0-9]@[a-z0-9-]+\.[a-z] [a-z0-9]\.(?:com|org|net|io|ai)\b
"""
_NAMES = r"""
    facebookexternalhit facebookcatalog meta-external meta-webindexer ^whatsapp/ embedly iframely
    chatgpt claude- anthropic perplexity- cohere- mistralai- google- -google googleother ^google\b
    appengine yandex(?:images|metrika|webmaster|favicons|direct) pingdom statuscake site24x7
    newrelic datadog nagios zabbix check_http prometheus blackbox gtmetrix ptst/ catchpoint googlehc
    elb-health route53 cloudflare-(?:always|traffic) internal.dummy.connection nmap masscan zgrab
    nikto sqlmap nuclei wpscan censys expanse nessus qualys netcraft httrack heritrix nutch
    screaming.frog ahrefs semrush dataprovider ezooms teoma daum(?:oa)?/ qwantify yeti/ ichiro
    liferea newsblur netnewswire miniflux inoreader simplepie mastodon/ pleroma wordpress/ jetpack
    xenu openvas w3c_ github-camo wkhtmlto vkshare hatena pinterest/0 snapchat/0 skypeuri slack-img
"""
_LIBRARIES = r"""
    ^curl ^wget libwww-perl ^lwp python aiohttp httpx urllib go-http-client ^java/ ^java-http
    httpclient http_?request ^ruby ^php guzzle ^axios ^node\b undici ^got\b ^deno/ postman insomnia
    libcurl pycurl powershell winhttp restsharp reqwest faraday mechanize colly jmeter apachebench
    ^k6/ httpie ^wrk ^siege ^hey/
"""
_PROGRAM = "|".join((_WORDS + _NAMES + _LIBRARIES).split()).replace(r"\b", r"(?-u:\b)")
# Phones and apps whose names hold one of the words above.
_LOOKALIKES = r"cubot|abbot|talbot|\bbot[ae]nic|\b(?:com|org|net)\.[a-z0-9_.]+|fb[a-z]{2}/[^;\]]*"
_BROWSERS_COMPATIBLE = r"compatible; ?(?:msie|konqueror|opera|icab|netpositive|ms-office)"


def are_bots(agents: pl.Series) -> pl.DataFrame:
    """The column `bot`. A missing agent declares nothing."""
    agent = pl.first().str.to_lowercase().str.replace_all(r"%(25)?20|\+", " ")
    agent = agent.str.replace_all(_LOOKALIKES, "").str.strip_chars('["] ')
    compatible = agent.str.contains("compatible;") & ~agent.str.contains(_BROWSERS_COMPATIBLE)
    bot = agent.str.contains(_PROGRAM) | compatible
    return agents.to_frame().select(bot=bot.fill_null(False))
