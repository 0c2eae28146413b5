"""One person logs in on the way through three pages, and clicks on the second. Another leaves."""

import json

import pandas as pd
import pytest

from dask_seqclust import read_sessions

SITE = "https://a.example"
# second, device, user, page, whether it is a view
STORY = [
    (0, "d1", None, "/", True),
    (5, "d2", None, "/help", True),
    (10, "d1", None, "/login", True),
    (15, "d1", "ann", "/login", False),
    (20, "d1", "ann", "/cart", True),
]
EXPECTED = [["/", "/login", "/cart"], ["/help"]]
OWN = {"method": "email", "status": "404", "event_type": "gift", "url": "https://b.example/x"}


def iso(second):
    return f"2026-03-03T10:00:{second:02}.000Z"


def posthog(second, device, user, page, view):
    fields = {"$current_url": SITE + page, "$time": 1772532000 + second, "$device_id": device}
    fields |= {"distinct_id": user or device, "$session_id": f"0195-{device}", **OWN}
    name = "$pageview" if view else "$autocapture"
    return {
        "event": name,
        "distinct_id": user or device,
        "timestamp": iso(second),
        "properties": fields,
    }


def posthog_from_a_server(second, device, user, page, view):
    fields = {"$current_url": SITE + page} if view else {"$anon_distinct_id": device}
    name = "$pageview" if view else "$identify"
    return {
        "event": name,
        "distinct_id": user or device,
        "timestamp": iso(second),
        "properties": fields,
    }


def mixpanel_with_merged_ids(second, device, user, page, view):
    fields = {"time": 1772532000 + second, "distinct_id": user or device, **OWN}
    fields |= (
        {"$current_url": SITE + page} if view else {"$anon_id": device, "$identified_id": user}
    )
    return {"event": "$mp_web_page_view" if view else "$identify", "properties": fields}


def segment_from_a_server(second, device, user, page, view):
    call = {"type": "page" if view else "identify", "messageId": str(second), "userId": user}
    call |= {"anonymousId": None if user and view else device, "timestamp": iso(second)}
    return call | {"properties": {"path": page, "method": "email"}}


def segment_with_a_tracked_view(second, device, user, page, view):
    call = {"type": "page"} if view else {"type": "track", "event": "Page Viewed"}
    call |= {"anonymousId": device, "userId": user, "timestamp": iso(second)}
    return call | {"context": {"page": {"url": SITE + page}, "ip": f"10.0.0.{second}"}}


def amplitude(second, device, user, page, view):
    event = {"device_id": device, "user_id": user, "amplitude_id": user or device}
    event |= {"event_type": "[Amplitude] Page Viewed" if view else "Click", "session_id": 17725320}
    fields = {"[Amplitude] Page Path": page, **OWN}
    return event | {"event_time": iso(second), "event_properties": fields}


def plausible(second, device, user, page, view):
    event = {"name": "pageview" if view else "engagement", "timestamp": iso(second)}
    return event | {"user_id": device, "session_id": device[1], "pathname": page, "site_id": 1}


def umami_api(second, device, user, page, view):
    event = {"websiteId": "w", "sessionId": device, "createdAt": iso(second), "urlPath": page}
    return event | {"eventType": 1 if view else 2, "eventName": "" if view else "pageview"}


def matomo_rows(second, device, user, page, view):
    event = {"idvisit": device[1], "idvisitor": device, "server_time": iso(second)}
    return event | {"type": 1 if view else 10, "url": f"a.example{page}"}


def adobe_names(second, device, user, page, view):
    ids = {"post_visid_high": 7, "post_visid_low": device[1], "visit_num": 1, "hit_source": 1}
    return ids | {"hit_time_gmt": 1772532000, "visit_page_num": second, "post_pagename": page,
                  "post_page_event": 0 if view else 10}  # fmt: skip


def own_tracker(second, device, user, page, view):
    event = {"user_id": user or f"anon-{device}", "cookie_id": device, "time": iso(second)}
    return event | {"type": "pageview" if view else "click", "url": page, "properties": OWN}


def own_sessions(second, device, user, page, view):
    event = {"user_id": user or f"anon-{device}", "session_id": f"s-{device}", "time": iso(second)}
    return event | {"event_name": "x", "event_type": "page_view" if view else "click", "url": page}


EXPORTS = [
    posthog, posthog_from_a_server, mixpanel_with_merged_ids, segment_from_a_server,
    segment_with_a_tracked_view, amplitude, plausible, umami_api, matomo_rows, adobe_names,
    own_tracker, own_sessions,
]  # fmt: skip


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_gives_whole_sessions_of_page_views(read, export):
    records = [export(*event) for event in reversed(STORY)]
    flat = pd.json_normalize(records)
    assert sorted(read([json.dumps(record) for record in records])) == EXPECTED
    assert sorted(read(flat.to_csv(index=False))) == EXPECTED
    assert sorted(read_sessions(pd.DataFrame(records))) == EXPECTED


def test_an_apis_answer_may_wrap_its_events(read):
    answer = {"count": 5, "data": [umami_api(*event) for event in STORY], "page": 1}
    assert list(read(json.dumps(answer, indent=2))) == list(read(json.dumps(answer))) == EXPECTED


def test_a_servers_event_reaches_the_session_of_its_user(read):
    order = {"type": "track", "event": "Order Completed", "userId": "ann", "timestamp": iso(30)}
    calls = [*(segment_with_a_tracked_view(*event) for event in STORY), order]
    events = read([json.dumps(call) for call in calls]).facts["events"][0].to_list()
    assert events[-1] == {"name": "Order Completed", "after": 3}


def test_ga4_has_screens_beside_pages(read):
    def ga4(second, name, key, value):
        parameters = [{"key": key, "value": {"string_value": value}}]
        event = {"event_timestamp": second, "event_name": name, "event_params": parameters}
        return json.dumps(event | {"user_pseudo_id": "1"})

    lines = [ga4(1, "page_view", "page_location", f"{SITE}/a")]
    lines += [ga4(2, "screen_view", "firebase_screen", "Cart")]
    lines += [ga4(3, "screen_view", "firebase_screen_class", "PayActivity")]
    assert list(read(lines)) == [["/a", "Cart", "PayActivity"]]


@pytest.mark.parametrize("nobody", ["", "null", "undefined", "0", "0" * 16, "00000000-0000-0000"])
def test_a_placeholder_is_nobody(read, nobody):
    sessions = read(["user,time,page", "7,1,a", f"{nobody},2,b", f"{nobody},3,c"])
    assert (list(sessions), sessions.reading["dropped"]["no visitor"]) == ([["a"]], 2)


def test_ids_may_count_from_zero(read):
    assert list(read(["user,time,page", "0,1,a", "1,2,b"])) == [["a"], ["b"]]


SPARSE = {
    "PostHog's person": [
        "event,distinct_id,person_id,timestamp,$current_url",
        f"$pageview,d1,p,{iso(0)},/a",
        f"$pageview,ann,p,{iso(5)},/b",
    ],
    "Matomo's tables": [
        "idvisit,idvisitor,server_time,name,type",
        *(f"1,v,{iso(at)},{hit}" for at, hit in enumerate(["/a,1", "/out,2", "/b,1"])),
    ],
    "Umami without its site": [
        "session_id,created_at,url_path,event_type,event_name",
        *(f"v,{iso(at)},{hit}" for at, hit in enumerate(["/a,1,", "/a,2,buy", "/b,1,"])),
    ],
    "Segment's screens": [
        "type,anonymousId,messageId,timestamp,name,properties.url",
        f"page,d,1,{iso(0)},Home,/a",
        f"screen,d,2,{iso(5)},/b,app://link",
    ],
    "Amplitude's uploads": [
        "event_type,device_id,time,event_properties.url,event_properties.[Amplitude] Page Path",
        f"[Amplitude] Page Viewed,d,{iso(0)},/ad,/a",
        f"[Amplitude] Page Viewed,d,{iso(5)},/ad,/b",
    ],
}


@pytest.mark.parametrize("export", SPARSE)
def test_an_export_with_few_of_its_vendors_fields_is_read(read, export):
    assert list(read(SPARSE[export])) == [["/a", "/b"]]


@pytest.mark.parametrize("vendor", ["Mixpanel", "PostHog"])
@pytest.mark.parametrize("late", [0, 3000])
@pytest.mark.parametrize(
    ("event", "notice", "joined"),
    [
        ("$create_alias", {"distinct_id": "anon", "alias": "ann"}, True),
        ("$create_alias", {"distinct_id": "ann", "alias": "anon"}, True),
        ("$merge", {"$distinct_ids": ["$device:anon", "ann"]}, True),
        ("$merge", {"distinct_id": "ann", "$distinct_ids": ["anon", "ann"]}, True),
        ("Renamed", {"distinct_id": "anon", "alias": "ann"}, False),
    ],
)
def test_a_login_that_only_a_notice_tells_of(read, vendor, late, event, notice, joined):
    def line(name, second, fields):
        if vendor == "Mixpanel":
            return {"event": name, "properties": {"time": 1772532000 + second, **fields}}
        when, who = f"2026-03-03T10:00:{second:02}Z", fields.get("distinct_id")
        return {"event": name, "timestamp": when, "distinct_id": who, "properties": fields}

    def view(who, second, page):
        name = "$mp_web_page_view" if vendor == "Mixpanel" else "$pageview"
        return line(name, second, {"distinct_id": who, "$current_url": page})

    if vendor == "PostHog" and event == "$merge":
        event, notice = "$merge_dangerously", {"distinct_id": "ann", "alias": "anon"}
    others = [view(f"other{at // 2}", at % 2, "/other") for at in range(late)]
    visit = [view("anon", 1, "/"), line(event, 2, notice), view("ann", 3, "/account")]
    sessions = [
        pages for pages in read(list(map(json.dumps, others + visit))) if "/other" not in pages
    ]
    assert sessions == ([["/", "/account"]] if joined else [["/"], ["/account"]])
