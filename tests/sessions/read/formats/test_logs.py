import json

import pytest

from dask_seqclust import InputError
from tests.sessions.read.lines import FIREFOX, hit

CLF = '[03/Mar/2026:10:0{n}:00 +0000] "GET {path} HTTP/1.1" 200 512'
COMBINED = f'{CLF} "-" "{FIREFOX}"'
ISO = "2026-03-03T10:0{n}:00.123456Z"
PLUS, ESCAPED = FIREFOX.replace(" ", "+"), FIREFOX.replace(" ", "%20")
HITS = [("203.0.113.7", "/"), ("198.51.100.9", "/help"), ("203.0.113.7", "/cart")]
EXPECTED = [["/", "/cart"], ["/help"]]


def filled(template):
    def line(n, ip, path):
        return template.replace("{n}", str(n)).replace("{ip}", ip).replace("{path}", path)

    return [line(n, *request) for n, request in enumerate(HITS)]


def clients(sessions):
    return [visitor.split()[0] for visitor in sessions.facts["visitor"]]


def record(**fields):
    return json.dumps(fields)


LINES = {
    "common": f"{{ip}} - - {CLF}",
    "common with a site": f"www.example.com {{ip}} - - {CLF}",
    "site and port apart": f"example.com 443 {{ip}} - - {COMBINED}",
    "site by address": f"10.0.0.2:80 {{ip}} - - {COMBINED}",
    "site of one word": f"intranet {{ip}} - alice {COMBINED}",
    "no site": f"- {{ip}} - - {COMBINED}",
    "lighttpd": f"{{ip}} example.com - {COMBINED}",
    "client port": f"{{ip}}:5000{{n}} - - {COMBINED}",
    "mapped address": f"::ffff:{{ip}} - - {COMBINED}",
    "user with spaces": f"{{ip}} - Mary Ann van Dyke {COMBINED}",
    "user with brackets": f'{{ip}} - "mary [admin]" {COMBINED}',
    "user as e-mail": f"{{ip}} - mary@example.com {COMBINED}",
    "site and list": f"example.com:443 {{ip}}, 10.0.0.{{n}} - - {COMBINED}",
    "list without spaces": f"{{ip}},10.0.0.{{n}} - - {COMBINED}",
    "list in quotes": f'"{{ip}}, 10.0.0.{{n}}" - - {COMBINED}',
    "list after unknown": f"unknown, {{ip}}, 10.0.0.{{n}} - - {COMBINED}",
    "peer and client": f"10.0.0.{{n}} {{ip}} - - {COMBINED}",
    "client and peer": f"{{ip}} 10.0.0.{{n}} - - {COMBINED}",
    "labelled list": f'10.0.0.1 - - {COMBINED} rt=0.1 ua="10.0.0.5" xff="{{ip}}"',
    "list after timings": f'10.0.0.1 - - {COMBINED} 0.004 "{{ip}}, 10.0.0.3"',
    "common with list": f'10.0.0.1 - - {CLF} "{{ip}}"',
    "no list": f'{{ip}} - - {COMBINED} "-"',
    "upstream": f'{{ip}} - - {COMBINED} "10.0.0.{{n}}:8080" 0.003',
    "ingress-nginx": f"{{ip}} - - {COMBINED} 431 0.002 [web-80] [] 10.1.0.4:80 512 0.002 200",
    "traefik": f'{{ip}} - - {COMBINED} 17 "web@docker" "http://172.17.0.3:80" 3ms',
    "escaped quotes": f'{{ip}} - - {CLF} "http://a.example/\\"x\\"" "Mozilla/5.0 \\"odd\\" Gecko"',
    "bare quotes": f'{{ip}} - - {CLF} "http://a.example/?q="x"" "{FIREFOX}"',
    "no protocol": '{ip} - - [03/Mar/2026:10:0{n}:00 -0400] "GET {path}" 200 -',
    "ISO time": '{ip} - - [2026-03-03T10:0{n}:00+01:00] "GET {path} HTTP/2.0" 200 1',
    "proxy request": COMBINED.join(["{ip} - - ", ""]).replace("{path}", "http://example.com{path}"),
    "syslog, ISO": f"{ISO} web{{n}} nginx: {{ip}} - - {COMBINED}",
    "syslog, priority": f"<190>Mar 13 10:00:0{{n}} 10.0.0.9 apache2[7]: "
    f"a.example:80 {{ip}} - - {COMBINED}",
    "syslog, RFC 5424": f'<190>1 {ISO} web1 nginx 811 - [meta n="1"] {{ip}} - - {COMBINED}',
    "containerd": f"{ISO} stdout F {{ip}} - - {COMBINED}",
    "docker logs -t": f"{ISO} {{ip}} - - {COMBINED}",
    "docker compose": f"web-{{n}}  | {{ip}} - - {COMBINED}",
    "colours": f"\x1b[36mweb-1  |\x1b[0m {{ip}} - - {COMBINED}",
    "grep": f"access.log.{{n}}:{{ip}} - - {COMBINED}",
    "journald": record(MESSAGE=f"{{ip}} - - {COMBINED}", _HOSTNAME="web1"),
    "shipper": record(message=f"{{ip}} - - {COMBINED}", host="web1", path="/var/log/a", time=ISO),
    "ALB": f"https {ISO} app/lb/50dc {{ip}}:2817{{n}} 10.0.0.1:80 0.086 0.048 0.037 200 200 0 57 "
    f'"GET https://www.example.com:443{{path}} HTTP/1.1" "{FIREFOX}" ECDHE TLSv1.2 arn:aws:x '
    f'"Root=1-58337281" "www.example.com" "arn:aws:acm" 1 {ISO} "forward" "-" "-" "10.0.0.1:80" '
    '"200" "-" "-" TID_1',
    "classic ELB": f"{ISO} lb {{ip}}:2817 10.0.0.1:80 0.00007 0.001 0.00005 200 200 0 29 "
    f'"GET http://www.example.com:80{{path}} HTTP/1.1" "{FIREFOX}" - -',
    "HAProxy": "Mar  3 10:00:00 lb haproxy[9]: {ip}:3331{n} [03/Mar/2026:10:0{n}:00.655] in web/s1 "
    '10/0/30/69/109 200 2750 - - ---- 1/1/1/1/0 0/0 "GET {path} HTTP/1.1"',
    "HAProxy with headers": "10.0.0.1:3331{n} [03/Mar/2026:10:0{n}:00.655] in web/s1 "
    f'1/0/3/6/9 200 27 - - ---- 1/1/1/1/0 0/0 {{{FIREFOX}||{{ip}}, 10.0.0.2}} {{text/html}} '
    f'"GET {{path}} HTTP/1.1"',
    "Istio": f'[{ISO}] "GET {{path}} HTTP/1.1" 200 - via_upstream - "-" 0 135 4 4 "-" "{FIREFOX}" '
    '"8496" "shop:80" "10.44.1.27:80" inbound|80|| 127.0.0.1:4 10.44.1.27:80 {ip}:37{n} - -',
    "Istio, proxied": f'[{ISO}] "GET {{path}} HTTP/2" 200 - "-" "-" 0 135 4 - "{{ip}},10.0.0.2" '
    f'"{FIREFOX}" "8496" "shop" "10.44.1.27:80" outbound|80||x - 10.44.1.2:80 10.0.0.{{n}}:37 - -',
    "older ingress-nginx": f"10.0.0.{{n}} - [{{ip}}, 10.0.0.9] - ann {COMBINED} 31 0.004 [web-80]",
    "Nginx Proxy Manager": '[03/Mar/2026:10:0{n}:00 +0000] 200 - GET https a.example "{path}" '
    f'[Client {{ip}}] [Length 5] [Gzip -] "{FIREFOX}" "-"',
    "S3": "79a59df9 site [03/Mar/2026:10:0{n}:00 +0000] {ip} - 3E57 WEBSITE.GET.OBJECT key "
    f'"GET {{path}} HTTP/1.1" 200 - 113 113 7 6 "-" "{FIREFOX}" - s9lz',
    "Heroku": f"{ISO} heroku[router]: at=info method=GET "
    'path="{path}" host=a.example request_id=1 fwd="{ip}, 10.0.0.2" dyno=web.1 status=200 bytes=1',
    "no header": f'{ISO},{{ip}},GET,{{path}},200,512,"{FIREFOX}"',
    "Forwarded header": record(
        time=ISO, remote_addr="10.0.0.1", uri="{path}", x_forwarded_for="-",
        forwarded="proto=https;for={ip};by=10.0.0.2, for=10.0.0.3",
    ),
    "nginx JSON": record(
        time_local="03/Mar/2026:10:0{n}:00 +0000", remote_addr="10.0.0.1", remote_user="",
        request="GET {path} HTTP/1.1", status="200", request_time="0.001", host="example.com",
        http_user_agent=FIREFOX, http_x_forwarded_for="{ip}, 10.0.0.2",
    ),
    "nginx JSON in parts": record(
        **{"@timestamp": ISO}, client="{ip}", method="GET", uri="/index.php", status=200,
        request_uri="{path}?utm_source=a", upstream={"status": 502},
    ),
    "nginx's escapes in JSON": f'{{"ts":"{ISO}","ip":"{{ip}}","uri":"{{path}}","a":"\\x22\\\\x"}}',
    "JSON in Docker": record(
        log=record(ts=ISO, remote_addr="{ip}", uri="{path}", status=200), stream="stdout"
    ),
    "JSON in syslog": "Mar  3 10:00:00 web1 nginx: "
    + record(time=ISO, remote_addr="{ip}", request="GET {path} HTTP/1.1", status=200),
    "Traefik JSON": record(
        ClientAddr="{ip}:5000{n}", ClientHost="{ip}", ClientUsername="-", DownstreamStatus=200,
        OriginStatus=0, RequestHost="example.com", RequestMethod="GET", RequestPath="{path}",
        ServiceURL={"Path": "", "Host": "172.17.0.3"}, StartUTC=ISO, level="info", msg="",
        time="2026-03-03T11:00:00Z", **{"request_User-Agent": FIREFOX},
    ),
    "Caddy": record(
        ts=ISO, user_id="admin", status=200, resp_headers={"Location": ["/x"], "Date": ["x1"]},
        request={
            "remote_ip": "10.0.0.1", "method": "GET", "host": "example.com", "uri": "{path}",
            "headers": {"User-Agent": [FIREFOX], "X-Forwarded-For": ["{ip}, 10.0.0.2"]},
        },
    ),
    "Cloudflare": record(
        ClientIP="{ip}", ClientRequestHost="example.com", ClientRequestMethod="GET",
        ClientRequestURI="{path}", EdgeResponseStatus=200, EdgeStartTimestamp=ISO,
    ),
    "Google Cloud": record(
        timestamp=ISO,
        httpRequest={
            "requestMethod": "GET", "requestUrl": "https://example.com{path}", "status": 200,
            "remoteIp": "{ip}",
        },
    ),
}  # fmt: skip
TABLES = {
    "IIS behind a proxy": (
        "#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip "
        "cs(User-Agent) sc-status X-Forwarded-For",
        f"2026-03-03 10:0{{n}}:00 10.0.0.2 GET {{path}} - 443 bob 10.0.0.1 {PLUS} 200 "
        "{ip}:50{n},+10.0.0.3",
    ),
    "CloudFront": (
        "#Version: 1.0\n#Fields: date time x-edge-location c-ip cs-method cs(Host) cs-uri-stem "
        "sc-status cs(User-Agent) cs-uri-query x-host-header x-forwarded-for c-port",
        f"2026-03-03\t10:0{{n}}:00\tAMS1\t{{ip}}\tGET\td{{n}}.cloudfront.net\t{{path}}\t200\t{ESCAPED}"
        "\t-\texample.com\t-\t1104{n}",
    ),
    "W3C past midnight": (
        "#Date: 03-Mar-2026 23:00:00\n#Fields: time c-ip cs-uri",
        "00:0{n}:00 {ip} {path}",
    ),
    "NASA": (
        "host\tlogname\ttime\tmethod\turl\tresponse\tbytes",
        "{ip}\t-\t80725680{n}\tGET\t{path}\t200\t1",
    ),
    "request lines": (
        "IP,Time,URL,Status",
        "{ip},[03/Mar/2026:10:0{n}:00,GET {path} HTTP/1.1,200",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", LINES)
def test_a_log_format_gives_the_right_clients(read, name):
    sessions = read(filled(LINES[name]), keep_visitors=True)
    assert list(sessions) == EXPECTED
    assert clients(sessions) == ["203.0.113.7", "198.51.100.9"]


@pytest.mark.parametrize("name", TABLES)
def test_a_log_with_a_header_gives_the_right_clients(read, name):
    header, template = TABLES[name]
    sessions = read([header, *filled(template)], keep_visitors=True)
    assert list(sessions) == EXPECTED
    assert clients(sessions) == ["203.0.113.7", "198.51.100.9"]


@pytest.mark.parametrize(
    ("log_format", "template"),
    [
        ("%t|%a|%m|%U%q|%>s", "[03/Mar/2026:10:0{n}:00 +0000]|{ip}|GET|{path}?a={n}|200"),
        (
            'LogFormat "%{X-Forwarded-For}i %D %{%Y-%m-%d %H:%M:%S}t \\"%r\\" %>s" mine',
            '{ip}, 10.0.0.{n} 31 2026-03-03 10:0{n}:00 "GET {path} HTTP/1.1" 200',
        ),
        (
            "log_format t '$msec\\t$status\\t$request_uri' '\\t$remote_addr\\t$http_user_agent';",
            f"177253200{{n}}.123\t200\t{{path}}\t{{ip}}\t{FIREFOX}",
        ),
        (
            '$time_iso8601 $remote_addr $remote_user "$request" $status "$http_user_agent"',
            f'2026-03-03T10:0{{n}}:00+00:00 {{ip}} Mary Ann "GET {{path}}" 200 "{FIREFOX}"',
        ),
        ('%h %l %u %t "%r" %>s %b "%{Referer}i" "%{User-agent}i"', f"{{ip}} - - {COMBINED}"),
        (
            '%h %{%d/%b/%Y %T}t.%{msec_frac}t "%r" %s',
            '{ip} 03/Mar/2026 10:0{n}:00.120 "GET {path}" 200',
        ),
        ("%s %>s %{begin:msec}t %h %a %U", "404 200 177253200{n}123 proxy.example {ip} {path}"),
        (
            "%<s %{end:sec}t.%{end:usec_frac}t %{c}a %a %>s %r",
            "500 177253200{n}.000123 10.0.0.1 {ip} 200 GET {path}",
        ),
        (
            '%h [%{%d/%m/%Y}t %{%I:%M:%S %p}t] 100%% "%!404r"',
            '{ip} [03/04/2026 10:0{n}:00 PM] 100% "GET {path}"',
        ),
        ("%{%c}t|%a|%U", "Tue Mar  3 10:0{n}:00 2026|{ip}|{path}"),
        ('"%r" %h %t "%{User-Agent}i"', '"GET {path}" {ip} [03/Mar/2026:10:0{n}:00 +0000] "a"'),
        (
            'CustomLog "logs/a b.log" "%h %t \\\n\\"%r\\" %>s" env=!quiet',
            '{ip} [03/Mar/2026:10:0{n}:00 +0000] "GET {path}" 200',
        ),
        ("CustomLog logs/access.log combined", f"{{ip}} - - {COMBINED}"),
        (
            'log_format  main escape=none "$remote_addr ${msec} " # a\n  \'"$uri$is_args$args" \''
            "\n '$http_x_real_ip $http_x_forwarded_for';",
            '10.0.0.1 177253200{n}.123 "{path}?a=b" {ip} -',
        ),
        (
            '{"t":"$time_iso8601","a":"$remote_addr","u":"$uri"}',
            f'{{"t":"{ISO}","a":"{{ip}}","u":"{{path}}"}}',
        ),
    ],
)
def test_a_format_string_describes_any_other_log(read, log_format, template):
    sessions = read(filled(template), log_format=log_format, keep_visitors=True)
    assert list(sessions) == EXPECTED
    assert clients(sessions) == ["203.0.113.7", "198.51.100.9"]


def test_an_unknown_log_or_a_useless_format_string_is_refused(read):
    lines = filled("2026-03-03 10:0{n}:00 {ip} asked for {path}")
    with pytest.raises(InputError, match="log_format="):
        read(lines)
    with pytest.raises(InputError, match="no field for the time"):
        read(lines, log_format="%h %r")
    with pytest.raises(InputError, match=r"line 1: it does not fit.*log_format="):
        read([hit("/")], log_format="%t %h %r")


@pytest.mark.parametrize(
    ("one", "other", "visitors"),
    [
        ("[2001:db8::1]:50001", "[2001:db8::1]:443", 1),
        ("2001:db8::1:50001", "2001:db8::1:50002", 1),
        ("2001:db8::1:443", "2001:db8::1:444", 2),
        ("example.com:80 2001:db8::1", "example.com:80 2001:db8::2", 2),
        ("example.com a.isp.example", "example.com b.isp.example", 2),
    ],
)
def test_addresses_are_told_from_ports_and_sites(read, one, other, visitors):
    assert len(read([hit("/", 0, one), hit("/a", 1, other)])) == visitors


def test_bots_are_seen_through_w3c_escapes(read):
    rows = [
        f"2026-03-03 10:00:00 192.0.2.1 /{n} {agent}"
        for n, agent in enumerate(
            [PLUS, "Screaming+Frog+SEO", "Screaming%2520Frog", "Amazon%20CloudFront"]
        )
    ]
    assert list(read(["#Fields: date time c-ip cs-uri-stem cs(User-Agent)", *rows])) == [
        ["/0"],
        ["/3"],
    ]
