"""What is known of each vendor's export."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from dask_seqclust.files.columns import plain


@dataclass(frozen=True)
class Vendor:
    """A role's value is that of the first of its columns that has one.

    `visitor` is an id that outlasts a login, and `user` one that may change with it. A `skipped`
    row may name `aliases` of its sender. A name that starts with a dot lies in `holder`, beside the
    site's own properties.
    """

    name: str
    marks: tuple[str, ...]  # it is known by all the columns of any one of these
    roles: Mapping[str, str] = field(default_factory=dict)  # none: they have their usual names
    holder: str = ""
    view: str | None = None  # the `kind` of a page view, where the event's name does not say
    joined: tuple[str, ...] = ()  # roles whose columns count together
    skipped: Mapping[str, str] = field(default_factory=dict)  # column -> what no visitor did

    def columns(self, names: str, among: Sequence[str], growing: bool) -> list[str]:
        """The input's own spellings of `names`. A `growing` input may show a field only later."""
        holders = {column.partition(".")[0] for column in among}
        found = []
        for name in (name.strip() for name in names.split(",") if name):
            whole, inner = (self.holder * name.startswith(".") + name), name.rpartition(".")[2]
            spelled = [c for c in among if plain(c) == plain(whole)]
            flat = [c for c in among if "." not in c and plain(c) == plain(inner)]
            exact = [c for c in (*spelled, *flat) if c in (whole, inner)]
            late = whole.partition(".")[0] in holders if "." in whole else growing
            found += [*exact, *spelled, *flat, *[whole] * late][:1]
        return found


def find_vendor(columns: Sequence[str]) -> Vendor | None:
    names = set(map(plain, columns))
    marked = (v for v in VENDORS for marks in v.marks if names >= {*map(plain, marks.split())})
    return next(marked, None)


def _adobe(post: str) -> Vendor:
    """A feed may have each column as it was sent, and as "post_" after Adobe's processing."""
    visitor = f"{post}visid_high, {post}visid_low"
    return Vendor(
        "Adobe data feed",
        (visitor,),
        {
            "page": "post_page_url, post_pagename, page_url, pagename",
            "kind": "post_page_event, page_event",
            "event": "post_page_event_var2",
            "time": "post_cust_hit_time_gmt, hit_time_gmt, date_time",
            "step": "visit_page_num",
            "visitor": visitor,
            "session": f"{visitor}, visit_num, visit_start_time_gmt",
            "referrer": "post_referrer, referrer",
        },
        view="0",
        joined=("visitor", "session"),
        skipped={"exclude_hit": "[1-9][0-9]*", "hit_source": "[5789]"},
    )


VENDORS = (
    Vendor(
        "GA4 export",
        ("user_pseudo_id event_name",),
        {
            "page": ".page_location, .page_path, .firebase_screen, .screen_name, "
            ".firebase_screen_class, .screen_class",
            "event": "event_name",
            "time": "event_timestamp",
            "step": "batch_page_id, batch_ordering_id, batch_event_index",
            "visitor": "user_pseudo_id",
            "session": ".ga_session_id",
            "referrer": ".page_referrer",
        },
        holder="event_params",
    ),
    Vendor(
        "Universal Analytics export",
        ("fullVisitorId visitId hits.type",),
        {
            "page": "hits.page.pagePath, hits.appInfo.screenName",
            "host": "hits.page.hostname",
            "kind": "hits.type",
            "event": "hits.eventInfo.eventAction",
            "time": "visitStartTime",
            "milliseconds": "hits.time",
            "visitor": "fullVisitorId",
            "session": "visitId",
        },
        view="PAGE|APPVIEW",
    ),
    Vendor(
        "Amplitude export",
        (
            "event_type event_time device_id session_id",
            "event_type event_time amplitude_id",
            "event_type device_id event_properties.[Amplitude]PagePath",
        ),
        {
            "page": ".[Amplitude] Page Location, .[Amplitude] Page URL, .[Amplitude] Page Path, "
            ".[Amplitude] Screen Name",
            "event": "event_type",
            "time": "event_time",
            "visitor": "device_id",
            "user": "user_id, amplitude_id",
            "session": "session_id",
            "event_id": "$insert_id, uuid",
            "referrer": ".referrer",
        },
        holder="event_properties",
        skipped={"event_type": r"\$identify|\$groupidentify"},
    ),
    Vendor(
        "PostHog export",
        ("distinct_id event timestamp",),
        {
            "page": ".$current_url, .$pathname, .$screen_name",
            "event": "event",
            "time": "timestamp",
            "visitor": ".$device_id, .$anon_distinct_id, person_id",
            "user": "distinct_id",
            "aliases": ".alias",
            "session": ".$session_id",
            "event_id": "uuid",
            "agent": ".$raw_user_agent",
            "referrer": ".$referrer",
        },
        holder="properties",
        view=r"\$pageview|\$screen",
        skipped={
            "event": r"\$((group)?identify|create_alias|merge_dangerously|set|feature_flag_called)"
        },
    ),
    Vendor(
        "Mixpanel export",
        ("properties.distinct_id properties.time", "distinct_id time"),
        {
            "page": ".$current_url, .current_url_path",
            "event": "event, event_name",
            "time": ".time",
            "visitor": ".$device_id, .$anon_id, .$anon_distinct_id, .$distinct_id_before_identity",
            "user": ".$identified_id, .distinct_id",
            "aliases": ".$distinct_ids, .alias",
            "event_id": ".$insert_id",
            "referrer": ".$referrer",
        },
        holder="properties",
        skipped={"event": r"\$(identify|create_alias|merge)"},
    ),
    Vendor(
        "Segment export",
        ("anonymousId type messageId", "anonymousId type userId", "messageId type userId"),
        {
            "page": ".url, .path, context.page.url, context.page.path, name, .name",
            "screen": "name",
            "kind": "type",
            "event": "event",
            "time": "timestamp, originalTimestamp, receivedAt",
            "visitor": "anonymousId, previousId",
            "user": "userId",
            "event_id": "messageId",
            "agent": "context.userAgent",
            "referrer": "context.page.referrer, .referrer",
        },
        holder="properties",
        view="page|screen",
        skipped={"type": "identify|alias|group"},
    ),
    Vendor(
        "Snowplow export",
        ("domain_userid",),
        {
            "page": "page_url, page_urlpath",
            "host": "page_urlhost",
            "query": "page_urlquery",
            "fragment": "page_urlfragment",
            "event": "event_name, event",
            "time": "derived_tstamp, dvce_created_tstamp, collector_tstamp",
            "visitor": "domain_userid",
            "user": "user_id, network_userid",
            "session": "domain_sessionid, domain_sessionidx",
            "event_id": "event_id",
        },
    ),
    Vendor(
        "Matomo export",
        ("idVisit actionDetails.type", "idVisit type url", "idvisit idvisitor type name"),
        {
            "page": ".url, .pageTitle, name",
            "kind": ".type",
            "event": ".goalName, .eventAction",
            "time": ".timestamp, server_time",
            "visitor": "visitorId, idvisitor",
            "session": "idVisit",
            "referrer": "referrerUrl",
        },
        holder="actionDetails",
        view="action|1",
    ),
    Vendor(
        "Umami export",
        (
            "session_id url_path visit_id",
            "session_id url_path website_id",
            "session_id url_path event_type event_name created_at",
        ),
        {
            "page": "url_path",
            "host": "hostname",
            "query": "url_query",
            "kind": "event_type",
            "event": "event_name",
            "time": "created_at",
            "visitor": "session_id",
            "session": "visit_id",
            "event_id": "event_id",
            "referrer": "referrer_domain",
        },
        view="1",
    ),
    Vendor(
        "Plausible export",
        ("name pathname user_id session_id", "name pathname user_id site_id"),
        {
            "page": "pathname",
            "host": "hostname",
            "event": "name",
            "time": "timestamp",
            "visitor": "user_id",
            "session": "session_id",
        },
        view="pageview",
    ),
    _adobe("post_"),
    _adobe(""),
    Vendor(
        "Cloudflare log",
        ("EdgeStartTimestamp", "ClientRequestURI", "ClientRequestPath"),
        skipped={
            "WorkerSubrequest": "(?i:true|1)",
            "ParentRayID": ".*[1-9a-f].*",
            "ClientRequestSource": "edgeWorker.*|purge|healthcheck|imageResizing|earlyHintsCache",
        },
    ),
)
